# Tests on other C libraries: the bundle's old glibc, and musl. See docs/testing.md.

MUSL := $(BUILD)/musl
OLD := $(DIST)/build

# musl-gcc sees only musl's headers and libraries; this folder has the rest. musl runs a library
# that was built for glibc if it has each function, as it has for these.
MUSL_EXTRAS := $(abspath $(MUSL)/extras)
# It also leaves out an option that the compiler of a musl system passes, and GCC's libatomic.
MUSL_CC := env REALGCC=$(CC) musl-gcc -Wl,--eh-frame-hdr -fno-link-libatomic \
	-isystem $(MUSL_EXTRAS)/include -B$(MUSL_EXTRAS)/lib

# The programs that cannot be built for each, with the reasons, which the tests give as skips.
lacking = $(shell sed -n 's/^$(1) \+\([a-z0-9_]*\) .*/\1/p' tests/port/lacking.txt)
built_for = $(addprefix $(2)/,$(filter-out $(addprefix %/,$(call lacking,$(1))), \
	$(basename $(wildcard tests/hosts/*.c tests/hosts/*.cc tests/programs/*.c))))

PORT_PYTEST = PYTHONPATH=tests/scenarios $(PYTEST)

.PHONY: test-dist test-musl old-programs musl-programs
ifeq ($(shell command -v micromamba),)
test-dist test-musl:
	@echo '$@: skipped: no micromamba, which fetches the old glibc and libunwind from conda-forge'
else
test-dist:
	@mk/setup.sh build test port
	+@$(SUBMAKE) -s test-programs old-programs
	$(PORT_PYTEST) tests/port -m 'not musl'

test-musl:
	@mk/setup.sh build test port
	+@$(SUBMAKE) -s test-programs musl-programs
	$(PORT_PYTEST) tests/port -m musl
endif

old-programs: dist
	+$(DIST_MAKE) $(call built_for,glibc,$(OLD))

musl-programs: dist
	mkdir -p $(MUSL_EXTRAS)/include $(MUSL_EXTRAS)/lib
	cd $(TOOLCHAIN) && cp -rpu sysroot/usr/include/linux sysroot/usr/include/asm* include/ini.h \
		include/perfmon include/libunwind*.h $(MUSL_EXTRAS)/include
	cd $(TOOLCHAIN)/lib && cp -Lpu libinih.a libunwind-x86_64.so.8 $(MUSL_EXTRAS)/lib
	+$(MAKE) BUILD=$(MUSL) WERROR=1 HOST_CC='$(CC)' CC='$(MUSL_CC)' \
		$(MUSL)/libpmushim.so $(call built_for,musl,$(MUSL))
