# Static checks. Those that are slow leave a stamp for each file, so a second run is quick.

CLANG_FORMAT ?= clang-format-22
CLANG_TIDY ?= clang-tidy-22
NM ?= nm

project_files = $(sort $(shell find $(wildcard include config runtime preload report tests mk .ci) \
	-type f -not -path '*/node_modules/*' \( $(1) \)))
C_FILES := $(call project_files,-name '*.[ch]' -o -name '*.cc')
TIDY_STAMPS := $(patsubst %,$(BUILD)/tidy/%.ok,$(filter %.c,$(C_FILES)))

# Other makefiles may add their own checks as prerequisites of lint-checks.
LINT_CHECKS := $(addprefix lint-,format tidy build python shell includes exports sigsafe)

.PHONY: lint lint-checks format $(LINT_CHECKS)
lint:
	+@$(SUBMAKE) -s -k -Otarget BUILD=$(BUILD)/lint WERROR=1 lint-checks
	@echo 'lint: clean'

lint-checks: $(LINT_CHECKS)

format:
	@$(CLANG_FORMAT) -i $(C_FILES)

lint-format:
	@$(CLANG_FORMAT) --dry-run --Werror $(C_FILES)

lint-build: test-programs

lint-tidy: $(TIDY_STAMPS)

# The objects come first because their rules make the generated headers.
$(BUILD)/tidy/%.ok: % $(call project_files,-name .clang-tidy) .clang-tidy | $(CONFIG_OBJECTS) $(REPORT_OBJECTS)
	@mkdir -p $(@D)
	@$(CC) $(BASE_FLAGS) $(CPPFLAGS) -MM -MP -MT $@ -MF $(@:.ok=.d) $<
	@$(CLANG_TIDY) --quiet $< -- $(BASE_FLAGS) $(CPPFLAGS) >$@.log 2>&1 || { cat $@.log; exit 1; }
	@mv $@.log $@

lint-python:
	flake8 $(call project_files,-name '*.py')

lint-shell:
	shellcheck .ci/run $(call project_files,-name '*.sh')

lint-includes:
	@mk/check.sh includes

lint-exports: $(SHIM)
	@NM=$(NM) mk/check.sh exports preload/exports.map $<

lint-sigsafe: $(filter $(BUILD)/obj/runtime/sigsafe/%,$(RUNTIME_OBJECTS))
	@NM=$(NM) mk/check.sh sigsafe runtime/sigsafe/allowed.txt $^

-include $(TIDY_STAMPS:.ok=.d)
