# Measures the cost of profiling, beside perf and gperftools. See docs/performance.md.

BENCH_PROGRAMS := $(addprefix $(BUILD)/tests/bench/,stall threads actions made_up regions)

.PHONY: bench
bench: all $(BENCH_PROGRAMS) $(BUILD)/tests/bench/least.so $(BUILD)/tests/programs/deny_perf
	$(PYTHON) tests/bench/bench.py $(BUILD) $(ONLY)

$(BUILD)/tests/bench/least.so: tests/bench/least.c
	@mkdir -p $(@D)
	$(CC) -std=gnu23 $(PROGRAM_FLAGS) -O2 -shared -fPIC -fvisibility=hidden $< -o $@

$(addprefix $(BUILD)/tests/bench/,stall threads actions): tests/bench/clock.h

# The archives are named in test.mk, which is read later.
.SECONDEXPANSION:
$(BUILD)/tests/bench/made_up: $(BUILD)/obj/tests/bench/made_up.o $$(TEST_ARCHIVES)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $< $(TEST_LIBS) -o $@
