# Measures the cost of profiling, beside perf and gperftools. See docs/performance.md.

BENCH_PROGRAMS := $(addprefix $(BUILD)/tests/bench/,stall threads)

.PHONY: bench
bench: all $(BENCH_PROGRAMS)
	$(PYTHON) tests/bench/bench.py $(BUILD) $(ONLY)
