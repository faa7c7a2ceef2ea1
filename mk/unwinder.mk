# Copies libunwind, and what it needs, under names of the shim's own. Loaded under their usual
# names, they would stand in for any other version that the host brings later.

PATCHELF ?= patchelf
MACHINE := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))

PRIVATE := $(BUILD)/pmushim-lib
PRIVATE_NAMES := libunwind-$(MACHINE).so.8 libunwind.so.8 liblzma.so.5

$(SHIM): | $(PRIVATE_NAMES:%=$(PRIVATE)/pmushim-%)

# glibc's loader is always there, and under musl nothing may ask for it.
$(PRIVATE)/pmushim-%:
	@mkdir -p $(@D)
	cp -L "$$($(CC) $(LDFLAGS) -print-file-name=$*)" $@.new
	$(PATCHELF) $(foreach name,$(PRIVATE_NAMES),--replace-needed $(name) pmushim-$(name)) $@.new
	$(PATCHELF) --remove-needed ld-linux-x86-64.so.2 $@.new
	$(PATCHELF) --set-soname $(@F) $@.new
	$(PATCHELF) --set-rpath '$$ORIGIN' $@.new
	mv $@.new $@
