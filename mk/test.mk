# Unit tests, scenario tests and the programs that scenarios run. See docs/testing.md.

PYTHON ?= /usr/bin/python3
CXXFLAGS ?= -O2 -g
RUNS ?= 50
BURN ?= 1

UNIT_MAINS := $(wildcard tests/unit/*_test.c)
UNIT_SUPPORT := $(call objects,$(filter-out $(UNIT_MAINS),$(wildcard tests/unit/*.c)))
UNIT_TESTS := $(UNIT_MAINS:%.c=$(BUILD)/%)
UNIT_RUNS := $(UNIT_MAINS:tests/unit/%_test.c=unit-%)

programs_in = $(addprefix $(BUILD)/,$(basename $(wildcard $(1)/*.c $(1)/*.cc)))
HOSTS := $(call programs_in,tests/hosts)
PROGRAMS := $(call programs_in,tests/programs)
PROGRAM_FLAGS := -D_GNU_SOURCE -DBURN_SCALE=$(BURN) -I. -pthread \
	-Wall -Wextra -Wno-unused-parameter $(if $(WERROR),-Werror)

# From archives, a test takes only the parts that it calls.
TEST_ARCHIVES := $(addprefix $(BUILD)/,libsupport.a libreport.a libruntime.a libconfig.a)
TEST_LIBS = $(LINK_FLAGS) $(TEST_ARCHIVES) $(TOOL_LIBS) $(SHIM_LIBS) -lcmocka

$(BUILD)/libsupport.a: $(UNIT_SUPPORT)
$(BUILD)/libreport.a: $(filter-out %/report/main.o,$(REPORT_OBJECTS))
$(BUILD)/libruntime.a: $(RUNTIME_OBJECTS)
$(filter-out %/libconfig.a,$(TEST_ARCHIVES)):
	@mkdir -p $(@D)
	$(RM) $@ && $(AR) rcs $@ $^

$(UNIT_TESTS): $(BUILD)/%: $(BUILD)/obj/%.o $(TEST_ARCHIVES)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $< $(TEST_LIBS) -o $@

$(BUILD)/tests/%: tests/%.c $(wildcard tests/hosts/*.h)
	@mkdir -p $(@D)
	$(CC) -std=gnu23 $(PROGRAM_FLAGS) -O2 -g $< -ldl -lm -lrt -o $@

$(BUILD)/tests/%: tests/%.cc $(wildcard tests/hosts/*.h)
	@mkdir -p $(@D)
	$(CXX) -std=gnu++23 $(PROGRAM_FLAGS) $(CXXFLAGS) $< -o $@

PYTEST = PMUSHIM_TEST_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -n $(JOBS) $(PYTEST_FLAGS)

.PHONY: hosts test-programs unit $(UNIT_RUNS) test test-slow test-full soak
hosts: $(HOSTS)
test-programs: all $(HOSTS) $(PROGRAMS) $(UNIT_TESTS)

unit: $(UNIT_RUNS)
$(UNIT_RUNS): unit-%: $(BUILD)/tests/unit/%_test
	$<

test:
	+@$(SUBMAKE) -s test-programs
	+@$(SUBMAKE) -s -Otarget unit
	$(PYTEST) -m 'not full'

test-slow:
	+@$(SUBMAKE) -s test-programs
	$(PYTEST) -m full

test-full: test
	+@$(SUBMAKE) test-slow

SOAK := $(BUILD)/soak-$(BURN)

soak:
	+@$(SUBMAKE) -s BUILD=$(SOAK) all $(patsubst $(BUILD)/%,$(SOAK)/%,$(HOSTS) $(PROGRAMS))
	PMUSHIM_TEST_BUILD=$(abspath $(SOAK)) $(PYTHON) tests/scenarios/soak.py --runs $(RUNS) \
		--burn $(BURN) --jobs $(JOBS) $(ONLY)

-include $(patsubst %.o,%.d,$(UNIT_SUPPORT) $(call objects,$(UNIT_MAINS)))
