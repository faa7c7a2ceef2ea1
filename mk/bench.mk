# Measures the cost of profiling, beside perf and gperftools. See docs/performance.md.

BENCH_PROGRAMS := $(addprefix $(BUILD)/tests/bench/,stall threads actions made_up regions)

.PHONY: bench
bench: all $(BENCH_PROGRAMS) $(BUILD)/tests/bench/empty.so $(BUILD)/tests/programs/deny_perf
	$(PYTHON) tests/bench/bench.py $(BUILD) $(ONLY)

# The floor for any preload.
$(BUILD)/tests/bench/empty.so:
	@mkdir -p $(@D)
	$(CC) -shared -x c /dev/null -o $@

$(addprefix $(BUILD)/tests/bench/,stall threads actions): tests/bench/clock.h

# The archives are named in test.mk, which is read later.
.SECONDEXPANSION:
$(BUILD)/tests/bench/made_up: $(BUILD)/obj/tests/bench/made_up.o $$(TEST_ARCHIVES)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $< $(TEST_LIBS) -o $@
