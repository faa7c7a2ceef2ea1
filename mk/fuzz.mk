# Runs each tests/fuzz/NAME_fuzz.c under libFuzzer, AddressSanitizer and UndefinedBehaviorSanitizer.

FUZZ_CC ?= clang-22
FUZZ_SEED ?= 1
FUZZ_RUNS ?= 200000
FUZZ_SECONDS ?= 20

FUZZ_MAINS := $(wildcard tests/fuzz/*_fuzz.c)
FUZZ_NAMES := $(FUZZ_MAINS:tests/fuzz/%_fuzz.c=%)
FUZZ_CFLAGS := -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
FUZZ_MAKE = $(SUBMAKE) -s -Otarget BUILD=$(BUILD)/fuzz CC=$(FUZZ_CC) GCC_FLAGS= CFLAGS='$(FUZZ_CFLAGS)'

.PHONY: fuzz $(FUZZ_NAMES:%=fuzz-%) $(FUZZ_NAMES:%=run-fuzzer-%)
fuzz:
	+@$(FUZZ_MAKE) $(FUZZ_NAMES:%=run-fuzzer-%)

$(FUZZ_NAMES:%=fuzz-%): fuzz-%:
	+@$(FUZZ_MAKE) run-fuzzer-$*

# The archives are named in test.mk, which is read later.
.SECONDEXPANSION:
$(FUZZ_MAINS:%.c=$(BUILD)/%): $(BUILD)/%: $(BUILD)/obj/%.o $$(TEST_ARCHIVES)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -fsanitize=fuzzer $< $(TEST_LIBS) -o $@

# New inputs go to the first folder, which starts empty so that a run can be repeated.
$(FUZZ_NAMES:%=run-fuzzer-%): run-fuzzer-%: $(BUILD)/tests/fuzz/%_fuzz
	$(RM) -r $<.corpus && mkdir $<.corpus
	$< -seed=$(FUZZ_SEED) -runs=$(FUZZ_RUNS) -max_total_time=$(FUZZ_SECONDS) -timeout=30 \
		-artifact_prefix=$<- $(addprefix -dict=,$(wildcard tests/fuzz/$*.dict)) \
		$<.corpus $(wildcard tests/fuzz/$*/) >$<.log 2>&1 || { tail -n 80 $<.log; exit 1; }
	echo "fuzz $*: $$(tail -n 1 $<.log)"

-include $(patsubst %.o,%.d,$(call objects,$(FUZZ_MAINS)))
