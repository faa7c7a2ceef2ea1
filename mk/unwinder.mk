# Copies libunwind under a name of the shim's own. Loaded under its usual name, it would stand in
# for any other version that the host brings later.

MACHINE := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))
HOST_CC ?= $(if $(filter $(MACHINE),$(shell uname -m)),$(CC),cc)

PRIVATE := $(BUILD)/pmushim-lib
PRIVATE_NAMES := libunwind-$(MACHINE).so.8

# These serve only parts of it that the shim never calls, and would triple the time that it takes to
# load. glibc's loader is always there, and under musl nothing may ask for it, nor for __strcat_chk.
UNNEEDED := libunwind.so.8 '_U*_setcontext' liblzma.so.5 'lzma_*' ld-linux-x86-64.so.2 __strcat_chk

$(SHIM): | $(PRIVATE_NAMES:%=$(PRIVATE)/pmushim-%)

$(BUILD)/private_copy: mk/private_copy.c | $(BUILD)/compiler.ok
	@mkdir -p $(@D)
	$(RM) -r $(PRIVATE)
	$(HOST_CC) $(BASE_FLAGS) $(WARNINGS) -O1 $< -o $@

$(PRIVATE)/pmushim-%: $(BUILD)/private_copy mk/unwinder.mk
	@mkdir -p $(@D)
	cp -L "$$($(CC) $(LDFLAGS) -print-file-name=$*)" $@.new
	$< $@.new $(UNNEEDED)
	mv $@.new $@
