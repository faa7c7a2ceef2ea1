#include "config/events/generic.h"

#include <stdio.h>

#include "config/events/parser.h"

#define HARDWARE(name) .type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_##name
#define SOFTWARE(name) .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_##name
#define USAGE(field) USAGE_BIT(USAGE_##field)

/* clang-format off */
const struct generic_event generic_events[] = {
    {"task-clock", "CPU time", SOFTWARE(TASK_CLOCK), USAGE(CPU_NS), EVENT_TIME},
    {"page-faults|faults", "page faults", SOFTWARE(PAGE_FAULTS),
        USAGE(MINOR_FAULTS) | USAGE(MAJOR_FAULTS)},
    {"context-switches|cs", "times taken off a CPU", SOFTWARE(CONTEXT_SWITCHES),
        USAGE(VOLUNTARY_SWITCHES) | USAGE(FORCED_SWITCHES), .kernel_only = true},
    {"cpu-clock", "CPU time, by the CPU's clock", SOFTWARE(CPU_CLOCK), USAGE(CPU_NS), EVENT_TIME},
    {"cpu-migrations|migrations", "moves to another CPU", SOFTWARE(CPU_MIGRATIONS),
        .kernel_only = true},
    {"minor-faults", "page faults served from memory", SOFTWARE(PAGE_FAULTS_MIN),
        USAGE(MINOR_FAULTS)},
    {"major-faults", "page faults that waited for a disk", SOFTWARE(PAGE_FAULTS_MAJ),
        USAGE(MAJOR_FAULTS)},
    {"alignment-faults", "unaligned accesses that the kernel fixed", SOFTWARE(ALIGNMENT_FAULTS)},
    {"emulation-faults", "instructions that the kernel emulated", SOFTWARE(EMULATION_FAULTS)},
    {"dummy", "nothing", SOFTWARE(DUMMY)},
    {"bpf-output", "output of BPF programs", .type = PERF_TYPE_SOFTWARE, .config = 10},
    {"cgroup-switches", "switches to a task of another cgroup", .type = PERF_TYPE_SOFTWARE,
        .config = 11, .kernel_only = true},
    {"duration_time", "elapsed time", SOFTWARE(DUMMY), 0, EVENT_TIME, .kind = EVENT_KIND_DURATION},
    {"user_time", "CPU time in user mode", SOFTWARE(DUMMY), USAGE(USER_NS), EVENT_TIME,
        .kind = EVENT_KIND_USAGE},
    {"system_time", "CPU time in the kernel", SOFTWARE(DUMMY), USAGE(SYSTEM_NS), EVENT_TIME,
        .kind = EVENT_KIND_USAGE},
    {"cycles|cpu-cycles", "CPU cycles", HARDWARE(CPU_CYCLES)},
    {"instructions", "instructions retired", HARDWARE(INSTRUCTIONS)},
    {"branches|branch-instructions", "branches retired", HARDWARE(BRANCH_INSTRUCTIONS)},
    {"branch-misses", "mispredicted branches", HARDWARE(BRANCH_MISSES)},
    {"cache-references", "cache accesses, usually of the last level", HARDWARE(CACHE_REFERENCES)},
    {"cache-misses", "cache misses, usually of the last level", HARDWARE(CACHE_MISSES)},
    {"bus-cycles", "bus cycles", HARDWARE(BUS_CYCLES)},
    {"stalled-cycles-frontend|idle-cycles-frontend", "cycles stalled in fetch and decode",
        HARDWARE(STALLED_CYCLES_FRONTEND)},
    {"stalled-cycles-backend|idle-cycles-backend", "cycles stalled in execution",
        HARDWARE(STALLED_CYCLES_BACKEND)},
    {"ref-cycles", "cycles at a fixed frequency", HARDWARE(REF_CPU_CYCLES)},
    {0},
};
/* clang-format on */

enum { LOADS = 1 << 0, STORES = 1 << 1, PREFETCHES = 1 << 2, CACHES = 7, OPERATIONS = 3 };

/* Each of these tables is in the order of the kernel's numbers. */
static const char *const caches[CACHES] = {
    "L1-dcache|l1-d|l1d|L1-data",
    "L1-icache|l1-i|l1i|L1-instruction",
    "LLC|L2",
    "dTLB|d-tlb|Data-TLB",
    "iTLB|i-tlb|Instruction-TLB",
    "branch|branches|bpu|btb|bpc",
    "node",
};
static const unsigned cache_operations[CACHES] = {
    LOADS | STORES | PREFETCHES,
    LOADS | PREFETCHES,
    LOADS | STORES | PREFETCHES,
    LOADS | STORES | PREFETCHES,
    LOADS,
    LOADS,
    LOADS | STORES | PREFETCHES,
};
static const char *const operations[OPERATIONS] = {
    "load|loads|read", "store|stores|write",
    "prefetch|prefetches|speculative-read|speculative-load"};
static const char *const results[] = {"refs|Reference|ops|access", "misses|miss"};

const struct generic_event *generic_find(struct span name)
{
    for (const struct generic_event *event = generic_events; event->names; event++)
        if (span_among(name, event->names))
            return event;
    return nullptr;
}

/* Removes one of the table's words and the dash after it. Returns its row, or -1. */
static int take_word(struct span *name, const char *const *table, int rows)
{
    for (size_t size = 1; size <= name->size; size++) {
        if (size < name->size && (folded(name->at[size]) != '-' || size + 1 == name->size))
            continue;
        for (int row = 0; row < rows; row++) {
            if (span_among(span_first(*name, size), table[row])) {
                *name = span_after(*name, size + 1);
                return row;
            }
        }
    }
    return -1;
}

bool cache_event_config(struct span name, uint64_t *config)
{
    int cache = take_word(&name, caches, CACHES);
    int operation = take_word(&name, operations, OPERATIONS);
    int result = take_word(&name, results, 2);

    if (operation < 0)
        operation = take_word(&name, operations, OPERATIONS);
    if (operation < 0)
        operation = PERF_COUNT_HW_CACHE_OP_READ;
    if (cache < 0 || name.size || !(cache_operations[cache] & 1U << operation))
        return false;
    *config = (uint64_t)cache | (uint64_t)operation << 8 | (uint64_t)(result > 0) << 16;
    return true;
}

bool cache_event_name(size_t index, char name[EVENT_WORD_MAX])
{
    size_t skip = index / 2;

    for (int i = 0; i < CACHES * OPERATIONS; i++) {
        if (!(cache_operations[i / OPERATIONS] & 1U << i % OPERATIONS) || skip--)
            continue;
        struct span cache_names = span_of(caches[i / OPERATIONS]);
        struct span operation_names = span_of(operations[i % OPERATIONS]);
        struct span cache = span_cut(&cache_names, "|");
        struct span singular = span_cut(&operation_names, "|");
        struct span operation = index % 2 ? singular : span_cut(&operation_names, "|");
        (void)snprintf(name, EVENT_WORD_MAX, "%.*s-%.*s%s", SPAN_ALL(cache), SPAN_ALL(operation),
                       index % 2 ? "-misses" : "");
        return true;
    }
    return false;
}

bool raw_event_config(struct span name, uint64_t *config)
{
    return span_take(&name, "r") && span_integer(name, 16, config);
}

/* Appends the event once for each kind of core. */
static void add_hardware(struct parser *parser, uint32_t type, uint64_t config)
{
    const struct core_pmus *cores = parser_cores(parser);

    for (size_t i = 0; i == 0 || i < cores->count; i++) {
        struct event *event = parser_add(parser, type, config);
        if (!event)
            return;
        event->hardware = true;
        if (cores->count < 2)
            return;
        event->core = (uint8_t)(i + 1);
        span_copy(event->pmu, sizeof event->pmu, span_of(cores->pmu[i].name));
        if (type == PERF_TYPE_RAW)
            event->attr.type = cores->pmu[i].type;
        else
            event->attr.config |= (uint64_t)cores->pmu[i].type << 32;
    }
}

static void add_software(struct parser *parser, const struct generic_event *generic)
{
    struct event *event = parser_add(parser, generic->type, generic->config);

    if (!event)
        return;
    event->kind = generic->kind;
    event->flags = generic->flags;
    event->usage = generic->usage;
    event->kernel_only = generic->kernel_only;
}

bool resolve_generic(struct parser *parser, struct span name)
{
    static const struct generic_event cpu = {SOFTWARE(TASK_CLOCK), .flags = EVENT_TIME | EVENT_CPU,
                                             .kind = EVENT_KIND_CPU};
    static const struct generic_event wall = {
        SOFTWARE(TASK_CLOCK), .flags = EVENT_TIME | EVENT_WALL, .kind = EVENT_KIND_WALL};
    const struct generic_event *generic = parser->sampling && span_is(name, "cpu") ? &cpu
                                          : parser->sampling && span_is(name, "wall")
                                              ? &wall
                                              : generic_find(name);
    uint64_t config;

    if (generic && generic->type == PERF_TYPE_SOFTWARE)
        add_software(parser, generic);
    else if (generic)
        add_hardware(parser, generic->type, generic->config);
    else if (cache_event_config(name, &config))
        add_hardware(parser, PERF_TYPE_HW_CACHE, config);
    else if (raw_event_config(name, &config))
        add_hardware(parser, PERF_TYPE_RAW, config);
    else
        return false;
    return true;
}
