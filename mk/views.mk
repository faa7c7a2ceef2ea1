# What the exports and the HTML report need made before they compile, and the page's own checks.

PROTOC_C ?= protoc-c

PROTO_STEMS := $(patsubst %.proto,$(BUILD)/%.pb-c,$(wildcard report/render/export/*.proto))

$(BUILD)/%.pb-c.c $(BUILD)/%.pb-c.h: %.proto
	@mkdir -p $(@D)
	$(PROTOC_C) --c_out=$(BUILD) $<

$(BUILD)/%.pb-c.o: $(BUILD)/%.pb-c.c
	$(CC) $(BASE_FLAGS) $(CODE_FLAGS) $(GCC_FLAGS) $(CPPFLAGS) $(CFLAGS) -c $< -o $@

.SECONDARY: $(PROTO_STEMS:=.c)
$(filter $(BUILD)/obj/report/render/export/%,$(REPORT_OBJECTS)): $(PROTO_STEMS:=.h)
$(BUILD)/obj/tests/unit/perfetto_test.o: $(PROTO_STEMS:=.h)
$(TOOL) $(BUILD)/libreport.a: $(PROTO_STEMS:=.o)

# The page has one script: these modules in this order, less their imports and exports. So they
# share one scope, and each import must stand on a line of its own.
WEB := report/render/html/web
WEB_MODULES := $(patsubst %,$(WEB)/%.js,dom format data weights boxes colours table flame timeline \
	functions counters regions main)

$(BUILD)/page.js: $(WEB_MODULES)
	@mkdir -p $(@D)
	sed -e '/^import .*;$$/d' -e 's/^export //' $^ >$@

$(BUILD)/obj/report/render/html/document.o: $(BUILD)/page.js

node_modules/.package-lock.json: package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund --loglevel=error

.PHONY: lint-web
lint-checks: lint-web
lint-web: node_modules/.package-lock.json
	node_modules/.bin/tsc -p $(WEB)
	node_modules/.bin/eslint --max-warnings 0 .

test-slow: node_modules/.package-lock.json
