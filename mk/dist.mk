# The bundle for containers: a build for an old glibc, with its libraries. See docs/containers.md.

DIST := $(BUILD)/dist
BUNDLE := $(DIST)/pmushim
TOOLCHAIN := $(abspath $(DIST)/toolchain)

OLDEST_GLIBC := 2.17
DIST_PACKAGES := sysroot_linux-64=$(OLDEST_GLIBC) libunwind=1.8 \
	elfutils=0.194 bzip2=1.0 zstd=1.5 liblzma=5.8 liblzma-devel=5.8 libzlib=1.3 zlib=1.3 \
	libdeflate=1.26 jansson=2.15 protobuf-c=1.5 libcapstone=5.0 ncurses=6.6 libgcc=16

# The compiler would otherwise look among this machine's libraries first.
DIST_LIBRARY_PATH := $(addprefix $(TOOLCHAIN)/,sysroot/usr/lib64 sysroot/lib64 lib)
DIST_FLAGS := --sysroot=$(TOOLCHAIN)/sysroot $(DIST_LIBRARY_PATH:%=-B%) \
	$(DIST_LIBRARY_PATH:%=-Wl,-rpath-link=%) -isystem $(TOOLCHAIN)/include \
	-isystem mk/dist/include -include backports.h -D__NO_STRING_INLINES -DIS_BUNDLED=true

DIST_MAKE = $(SUBMAKE) -s BUILD=$(DIST)/build HOST_CC='$(CC)' CC='$(CC) $(DIST_FLAGS)' \
	PRIVATE_NAMES='libunwind-x86_64.so.8 libpfm.so.4'

.PHONY: dist dist-toolchain
dist: dist-toolchain
	+@$(DIST_MAKE) all
	@mk/dist/gather.sh $(TOOLCHAIN) $(DIST)/build $(BUNDLE)
	@echo 'dist: the bundle is $(BUNDLE)/'

# The list is also the stamp, so the packages are fetched again only when it changes.
dist-toolchain:
	@test $(MACHINE) = x86_64 || { echo 'dist: the bundle is built only on x86-64' >&2; exit 1; }
	@echo $(DIST_PACKAGES) | cmp -s - $(TOOLCHAIN)/packages || { $(RM) -r $(DIST)/build && \
		mk/dist/toolchain.sh $(TOOLCHAIN) $(DIST_PACKAGES) && \
		echo $(DIST_PACKAGES) >$(TOOLCHAIN)/packages; }
