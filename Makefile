# `make` builds the shim and the tool. mk/ has the other jobs: setup, demo, tests, lint, benchmarks.

BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wundef -Wstrict-prototypes -Wmissing-prototypes \
	-Wwrite-strings -Wvla -Wconversion $(if $(WERROR),-Werror)
BASE_FLAGS := -std=gnu11 -D_GNU_SOURCE -I. -I$(BUILD)
CODE_FLAGS := -fPIC -fvisibility=hidden -ffunction-sections -fdata-sections \
	-fasynchronous-unwind-tables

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

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) $(CODE_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(OWN_FLAGS) -MMD -MP -c $< -o $@

$(BUILD)/obj/%.o: %.S
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) $(CPPFLAGS) -MMD -MP -c $< -o $@

# An archive, so that each program takes only the parts of config/ that it calls.
$(BUILD)/libconfig.a: $(CONFIG_OBJECTS)
	$(RM) $@ && $(AR) rcs $@ $^

# Fortified headers rename the very functions that preload/ defines.
$(PRELOAD_OBJECTS) $(RUNTIME_OBJECTS): OWN_FLAGS := -U_FORTIFY_SOURCE -fno-stack-protector

# -z now: a signal handler must never enter the loader to bind a symbol.
# Sorting puts small variables together, away from the tables, so a process touches fewer pages.
$(SHIM): $(PRELOAD_OBJECTS) $(RUNTIME_OBJECTS) $(BUILD)/libconfig.a preload/exports.map
	$(CC) -shared $(CFLAGS) $(LDFLAGS) -Wl,-z,now,-z,defs,-z,nodelete,--gc-sections \
		-Wl,--sort-section=alignment,-soname,libpmushim.so,--version-script=preload/exports.map \
		$(filter %.o %.a,$^) $(SHIM_LIBS) -o $@

$(TOOL): $(REPORT_OBJECTS) $(BUILD)/libconfig.a
	$(CC) $(CFLAGS) $(LDFLAGS) -Wl,--gc-sections $^ $(TOOL_LIBS) -o $@

clean:
	$(RM) -r $(BUILD)

include $(wildcard mk/*.mk)
-include $(patsubst %.o,%.d,$(CONFIG_OBJECTS) $(RUNTIME_OBJECTS) $(PRELOAD_OBJECTS) $(REPORT_OBJECTS))
