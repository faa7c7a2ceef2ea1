# Cross-builds for aarch64 and tests that in an emulated machine. See docs/testing.md.

ARM := $(BUILD)/arm
# Debian 12's cross-compiler lacks C23. conda-forge's can be a release behind its native one.
ARM_GCC := 15
ARM_TOOLS := $(abspath $(ARM)/gcc)/bin/aarch64-conda-linux-gnu-
ARM_ROOT := $(abspath $(ARM)/root)
# Return addresses are signed only where the emulated CPU can do that, so one build tests both.
ARM_FLAGS := --sysroot=$(ARM_ROOT) -idirafter $(ARM_ROOT)/usr/include/aarch64-linux-gnu \
	$(foreach folder,$(ARM_ROOT)/usr/lib/aarch64-linux-gnu $(ARM_ROOT)/lib/aarch64-linux-gnu, \
	-B$(folder) -Wl,-rpath-link=$(folder)) -mbranch-protection=pac-ret

ARM_PACKAGES := $(shell sed -n '/^\[build\]/,/^\[/{/^lib.*-dev$$/p;/^zlib/p}' mk/packages.txt) \
	libcmocka-dev busybox-static coreutils dash grep libstdc++6 sqlite3 xz-utils \
	linux-image-cloud-arm64 linux-image-6.12-cloud-arm64 linux-image-6.12-arm64-16k

.PHONY: test-arm arm-image arm-programs
ifeq ($(shell command -v micromamba),)
test-arm:
	@echo '$@: skipped: no micromamba, which fetches the cross-compiler from conda-forge'
else
test-arm:
	@mk/setup.sh build test arm
	+@$(SUBMAKE) -s arm-image
	PYTHONPATH=tests/scenarios $(PYTEST) tests/arm
endif

$(ARM_TOOLS)g++:
	micromamba create --quiet --yes --prefix $(abspath $(ARM)/gcc) --override-channels \
		--channel conda-forge 'gxx_impl_linux-aarch64>=$(ARM_GCC)'

# The list is also the stamp, so the packages are fetched again only when it changes.
arm-image: | $(ARM_TOOLS)g++
	echo $(ARM_PACKAGES) | cmp -s - $(ARM)/packages || { $(RM) $(ARM)/packages && \
		tests/arm/fetch.sh $(ARM) $(ARM_PACKAGES) && echo $(ARM_PACKAGES) >$(ARM)/packages; }
	+$(MAKE) BUILD=$(ARM) WERROR=1 AR=$(ARM_TOOLS)ar CC='$(ARM_TOOLS)gcc $(ARM_FLAGS)' \
		CXX='$(ARM_TOOLS)g++ $(ARM_FLAGS)' HOST_CC='$(CC)' OLDEST_GCC=$(ARM_GCC) arm-programs
	tests/arm/image.sh $(ARM)

arm-programs: all hosts $(BUILD)/tests/unit/unwind_test \
	$(addprefix $(BUILD)/,$(basename $(wildcard tests/programs/*.c tests/arm/*.c)))
