# `make` builds the shim and the tool. mk/ has the other jobs: setup, demo, tests, lint, benchmarks.

BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
OLDEST_GCC := 16

WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wundef -Wstrict-prototypes -Wmissing-prototypes \
	-Wwrite-strings -Wvla -Wconversion $(if $(WERROR),-Werror)
BASE_FLAGS := -std=gnu23 -D_GNU_SOURCE -I. -I$(BUILD) --embed-dir=$(BUILD)
CODE_FLAGS := -fPIC -fvisibility=hidden -ffunction-sections -fdata-sections \
	-fasynchronous-unwind-tables
# Structs go whole into profiles and to the kernel, so an initializer must clear all their bytes.
GCC_FLAGS := -fzero-init-padding-bits=all -Wimplicit-fallthrough=5 -Wduplicated-cond
# Only some builds of GCC pass these by themselves.
LINK_FLAGS := -Wl,--build-id,--hash-style=gnu,--as-needed,--gc-sections

sources = $(sort $(shell find $(1) -name '*.c' -o -name '*.S'))
objects = $(patsubst %,$(BUILD)/obj/%.o,$(basename $(1)))

CONFIG_OBJECTS := $(call objects,$(call sources,config))
RUNTIME_OBJECTS := $(call objects,$(call sources,runtime))
PRELOAD_OBJECTS := $(call objects,$(call sources,preload))
REPORT_OBJECTS := $(call objects,$(call sources,report))

SHIM := $(BUILD)/libpmushim.so
TOOL := $(BUILD)/pmushim

SHIM_LIBS := -l:libinih.a -ldl -pthread
TOOL_LIBS := -l:libinih.a -ldl -pthread
TOOL_LIBS += -ldw -lelf -liberty -ljansson -ldeflate -llzma -lz -lm
TOOL_LIBS += -lncursesw -ltinfo -lprotobuf-c

.PHONY: all clean
all: $(SHIM) $(TOOL)

$(BUILD)/compiler.ok:
	@mkdir -p $(@D)
	@test "$$($(CC) -dumpversion | cut -d. -f1)" -ge $(OLDEST_GCC) || { echo "pmushim needs GCC \
	$(OLDEST_GCC) or later, and $(firstword $(CC)) is $$($(CC) -dumpversion); name one with CC=" >&2; exit 1; }
	@touch $@

$(BUILD)/obj/%.o: %.c | $(BUILD)/compiler.ok
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) $(CODE_FLAGS) $(GCC_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(OWN_FLAGS) \
		-MMD -MP -c $< -o $@

$(BUILD)/obj/%.o: %.S | $(BUILD)/compiler.ok
	@mkdir -p $(@D)
	$(CC) -I. $(CPPFLAGS) -MMD -MP -c $< -o $@

# An archive, so that each program takes only the parts of config/ that it calls.
$(BUILD)/libconfig.a: $(CONFIG_OBJECTS)
	$(RM) $@ && $(AR) rcs $@ $^

# Fortified headers rename the very functions that preload/ defines.
$(PRELOAD_OBJECTS) $(RUNTIME_OBJECTS): OWN_FLAGS := -U_FORTIFY_SOURCE -fno-stack-protector

# -z now: a signal handler must never enter the loader to bind a symbol.
# Sorting puts small variables together, away from the tables, so a process touches fewer pages.
$(SHIM): $(PRELOAD_OBJECTS) $(RUNTIME_OBJECTS) $(BUILD)/libconfig.a preload/exports.map
	$(CC) -shared $(CFLAGS) $(LINK_FLAGS) $(LDFLAGS) -Wl,-z,now,-z,defs,-z,nodelete \
		-Wl,--sort-section=alignment,-soname,libpmushim.so,--version-script=preload/exports.map \
		$(filter %.o %.a,$^) $(SHIM_LIBS) -o $@

$(TOOL): $(REPORT_OBJECTS) $(BUILD)/libconfig.a
	$(CC) $(CFLAGS) $(LINK_FLAGS) $(LDFLAGS) $^ $(TOOL_LIBS) -o $@

clean:
	$(RM) -r $(BUILD)

include $(wildcard mk/*.mk)
-include $(patsubst %.o,%.d,$(CONFIG_OBJECTS) $(RUNTIME_OBJECTS) $(PRELOAD_OBJECTS) $(REPORT_OBJECTS))
