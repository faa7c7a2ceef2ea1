# Cross-builds for aarch64 and tests that in an emulated machine. See docs/testing.md.

ARM := $(BUILD)/arm
ARM_TOOLS := aarch64-linux-gnu-
# Return addresses are signed only where the emulated CPU can do that, so one build tests both.
ARM_FLAGS := --sysroot=$(abspath $(ARM)/root) -mbranch-protection=pac-ret

ARM_PACKAGES := $(shell sed -n '/^\[build\]/,/^\[/{/^lib.*-dev$$/p;/^zlib/p}' mk/packages.txt) \
	libcmocka-dev busybox-static coreutils dash grep libstdc++6 sqlite3 xz-utils \
	linux-image-cloud-arm64 linux-image-6.12-cloud-arm64 linux-image-6.12-arm64-16k

.PHONY: test-arm arm-image arm-programs
test-arm:
	@mk/setup.sh build test arm
	+@$(SUBMAKE) -s arm-image
	PYTHONPATH=tests/scenarios $(PYTEST) tests/arm

# The list is also the stamp, so the packages are fetched again only when it changes.
arm-image:
	echo $(ARM_PACKAGES) | cmp -s - $(ARM)/packages || { $(RM) $(ARM)/packages && \
		tests/arm/fetch.sh $(ARM) $(ARM_PACKAGES) && echo $(ARM_PACKAGES) >$(ARM)/packages; }
	+$(MAKE) BUILD=$(ARM) WERROR=1 AR=$(ARM_TOOLS)ar CC='$(ARM_TOOLS)gcc $(ARM_FLAGS)' \
		CXX='$(ARM_TOOLS)g++ $(ARM_FLAGS)' arm-programs
	tests/arm/image.sh $(ARM)

arm-programs: all hosts $(BUILD)/tests/unit/unwind_test \
	$(addprefix $(BUILD)/,$(basename $(wildcard tests/programs/*.c tests/arm/*.c)))
