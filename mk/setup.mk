# Installs Debian packages, and shows the product at work.

JOBS ?= $(shell nproc)

# A parallel make that reads the makefiles afresh, so it sees what setup has just installed.
SUBMAKE = $(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))

# In `make -j setup test`, setup must end before test starts.
ifneq ($(filter setup setup-full,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif

.PHONY: setup setup-full demo
setup:
	@mk/setup.sh build test $(if $(filter lint fuzz test-full,$(MAKECMDGOALS)),full)

setup-full:
	@mk/setup.sh build test full

demo:
	+@$(SUBMAKE) -s all
	@$(RM) -r $(BUILD)/demo
	LD_PRELOAD=$(abspath $(SHIM)) PMUSHIM_OUTPUT=$(BUILD)/demo sqlite3 :memory: <mk/demo.sql
	$(TOOL) report $(BUILD)/demo
