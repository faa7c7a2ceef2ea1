# What the tests and the benchmark of clusters need. See docs/clusters.md.

$(BUILD)/tidy/tests/scenarios/sources/ranks.c.ok: private CPPFLAGS += \
	$(patsubst -I%,-isystem %,$(shell mpicc.openmpi --showme:compile))

RANKS ?= 4096

.PHONY: bench-ranks
bench-ranks: all
	$(PYTHON) tests/bench/ranks.py $(BUILD) $(RANKS)
