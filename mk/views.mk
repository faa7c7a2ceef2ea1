# What the exports and the HTML report need made before they compile, and the page's own checks.

PROTOC_C ?= protoc-c

PROTO_STEMS := $(patsubst %.proto,$(BUILD)/%.pb-c,$(wildcard report/render/export/*.proto))

$(BUILD)/%.pb-c.c $(BUILD)/%.pb-c.h: %.proto
	@mkdir -p $(@D)
	$(PROTOC_C) --c_out=$(BUILD) $<

$(BUILD)/%.pb-c.o: $(BUILD)/%.pb-c.c
	$(CC) $(BASE_FLAGS) $(CODE_FLAGS) $(CPPFLAGS) $(CFLAGS) -c $< -o $@

.SECONDARY: $(PROTO_STEMS:=.c)
$(filter $(BUILD)/obj/report/render/export/%,$(REPORT_OBJECTS)): $(PROTO_STEMS:=.h)
$(TOOL) $(BUILD)/libreport.a: $(PROTO_STEMS:=.o)
