#include "config/events/counter_set.h"

#include <errno.h>

#include "config/span.h"

/* No PMU has this many counters, and it keeps a group's reading small enough for any stack. */
enum { GROUP_MAX = 32 };

struct opener {
    struct counter_set *set;
    const struct counter_plan *plan;
    const struct counter_io *io;
    int pid, cpu;
    size_t leader; /* in set->open, or NO_LEADER */
};

#define NO_LEADER SIZE_MAX

static bool lacks_pmu(const struct event_list *list, const struct event *event)
{
    return event->hardware && list->cores.known && !list->cores.count;
}

enum cause counter_cause(const struct event_list *list, const struct event *event, int error)
{
    if (lacks_pmu(list, event))
        return CAUSE_NO_PMU;
    switch (-error) {
    case EPERM:
        return CAUSE_SECCOMP;
    case EACCES:
        return CAUSE_PRIVILEGE;
    case ENOSYS:
        return CAUSE_NO_PERF;
    case EMFILE:
    case ENFILE:
        return CAUSE_DESCRIPTORS;
    case ENOMEM:
        return CAUSE_MEMORY;
    case EBUSY:
    case ENOSPC:
        return CAUSE_PMU_BUSY;
    case EBADF:
        return CAUSE_CLOSED;
    case ESRCH:
        return CAUSE_UNREADABLE;
    default:
        /* Every PMU has the default events. */
        return event->hardware && !list->cores.known && event->flags & EVENT_DEFAULT
                   ? CAUSE_NO_PMU
                   : CAUSE_UNSUPPORTED;
    }
}

static int open_once(const struct opener *opener, const struct event *event, bool narrowed)
{
    struct perf_event_attr attr = event->attr;
    bool follows = opener->leader != NO_LEADER;
    int leader = follows ? opener->set->open[opener->leader].handle : -1;

    attr.read_format =
        PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    attr.sample_period = 0;
    attr.freq = 0;
    attr.precise_ip = 0;
    if (follows)
        attr.pinned = attr.exclusive = 0;
    if (narrowed)
        attr.exclude_kernel = attr.exclude_hv = 1;
    int handle = opener->io->open(&attr, opener->pid, opener->cpu, leader);
    if (handle != -EOPNOTSUPP || !event->hardware || attr.exclude_guest || attr.exclude_host)
        return handle;
    attr.exclude_guest = 1; /* Apple's PMUs cannot count guests. */
    return opener->io->open(&attr, opener->pid, opener->cpu, leader);
}

/* An event that its group has no room for starts the next group. */
static int open_in_group(struct opener *opener, const struct event *event, bool narrowed)
{
    size_t leader = opener->leader;

    if (leader != NO_LEADER && opener->set->open[leader].members == GROUP_MAX)
        opener->leader = leader = NO_LEADER;
    int handle = open_once(opener, event, narrowed);
    if (leader == NO_LEADER || (handle != -EINVAL && handle != -ENOSPC && handle != -E2BIG))
        return handle;
    opener->leader = NO_LEADER;
    handle = open_once(opener, event, narrowed);
    if (handle < 0)
        opener->leader = leader;
    return handle;
}

static bool may_narrow(const struct event *event)
{
    return !event->modes_given && !event->usage && !event->kernel_only &&
           !(event->flags & EVENT_MACHINE);
}

static enum counter_reach reach_of(const struct opener *opener, size_t index)
{
    const struct event_list *list = opener->plan->list;

    if (!list->events[index].core || opener->cpu >= 0)
        return REACH_ALL;
    while (index && !list->events[index].parts)
        index--;
    return list->events[index].parts < list->cores.count ? REACH_SOME_CORES : REACH_WITH_PARTS;
}

static void remember(struct opener *opener, size_t index, uint16_t cell, int handle)
{
    struct counter_set *set = opener->set;

    if (opener->leader == NO_LEADER)
        opener->leader = set->count;
    set->open[set->count].handle = handle;
    set->open[set->count].cell = cell;
    set->open[set->count].members = 0;
    set->open[set->count].reach = (uint8_t)reach_of(opener, index);
    set->open[opener->leader].members++;
    set->count++;
}

/* Opens one event into the set, and returns the first state of its cell. */
static struct format_cell open_event(struct opener *opener, size_t index, uint16_t cell)
{
    const struct event_list *list = opener->plan->list;
    const struct event *event = &list->events[index];
    bool narrowed = opener->plan->described[index].flags & EVENT_NARROWED;

    if (event->flags & EVENT_DEFAULT && lacks_pmu(list, event))
        return (struct format_cell){.cause = CAUSE_NO_PMU};
    int handle =
        opener->set->count < FORMAT_MAX_COUNTED ? open_in_group(opener, event, narrowed) : -EMFILE;
    if (handle == -EACCES && !narrowed && may_narrow(event)) {
        narrowed = true;
        handle = open_in_group(opener, event, true);
        /* Some PMUs cannot tell the modes apart, so privilege is still what is missing. */
        if (handle == -EINVAL || handle == -EOPNOTSUPP)
            handle = -EACCES;
    }
    if (handle < 0)
        return (struct format_cell){.cause = counter_cause(list, event, handle)};
    remember(opener, index, cell, handle);
    return (struct format_cell){.flags = narrowed ? CELL_NARROWED : 0};
}

static bool per_thread(const struct event *event)
{
    return event->kind == EVENT_KIND_PERF && !(event->flags & EVENT_MACHINE);
}

/* The kernel starts a member of a running group at once only if one PMU serves both; any other
 * would count nothing until the next context switch. Each clock is a PMU of its own. */
static bool share_group(const struct event *a, const struct event *b)
{
    return a->group == b->group &&
           (a->hardware || (a->attr.type == b->attr.type && !((a->flags | b->flags) & EVENT_TIME)));
}

/* Opens each per-thread event that has a cell: first those that need no core PMU, then those of
 * each kind of core, because a group cannot span two. */
static void open_planned(struct opener *opener, struct format_cell *cells)
{
    const struct event_list *list = opener->plan->list;

    opener->set->count = 0;
    for (size_t round = 0; round <= list->cores.count + 1; round++) {
        const struct event *previous = nullptr;
        for (size_t i = 0; i < list->count; i++) {
            const struct event *event = &list->events[i];
            uint16_t cell = opener->plan->described[i].cell;
            if (cell == EVENT_NO_CELL || !per_thread(event) ||
                (size_t)event->hardware + event->core != round)
                continue;
            if (!previous || !share_group(previous, event))
                opener->leader = NO_LEADER;
            previous = event;
            cells[cell] = open_event(opener, i, cell);
        }
    }
}

/* Takes the cells away from the events that did not open, and closes up the rest. */
static void plan_by_outcome(struct counter_plan *plan, struct counter_set *set,
                            struct format_cell *cells)
{
    plan->cells = 0;
    for (size_t i = 0; i < plan->list->count; i++) {
        struct format_event *described = &plan->described[i];
        if (described->cell == EVENT_NO_CELL)
            continue;
        described->cause = (uint16_t)cells[i].cause;
        if (cells[i].flags & CELL_NARROWED)
            described->flags |= EVENT_NARROWED;
        described->cell = described->cause ? EVENT_NO_CELL : (uint16_t)plan->cells;
        if (!described->cause)
            cells[plan->cells++] = cells[i];
    }
    for (size_t i = 0; i < set->count; i++)
        set->open[i].cell = plan->described[set->open[i].cell].cell;
}

void counter_plan_make(struct counter_plan *plan, const struct event_list *list,
                       const struct counter_io *io, struct counter_set *first,
                       struct format_cell *cells)
{
    struct opener opener = {first, plan, io, 0, -1, NO_LEADER};

    plan->list = list;
    for (size_t i = 0; i < list->count; i++) {
        const struct event *event = &list->events[i];
        plan->described[i] = (struct format_event){
            .index = (uint16_t)i,
            .cell = event->kind == EVENT_KIND_PERF ? (uint16_t)i : EVENT_NO_CELL,
            .flags = event->flags,
            .usage = event->usage,
            .scale = event->scale,
        };
        cells[i] = (struct format_cell){};
    }
    open_planned(&opener, cells);
    plan_by_outcome(plan, first, cells);
}

void counter_set_open(struct counter_set *set, const struct counter_plan *plan,
                      const struct counter_io *io, int pid, int cpu, struct format_cell *cells)
{
    struct opener opener = {set, plan, io, pid, cpu, NO_LEADER};

    set->count = 0;
    for (size_t i = 0; i < plan->cells; i++)
        cells[i] = (struct format_cell){};
    if (plan->cells)
        open_planned(&opener, cells);
}

static void close_from(struct counter_set *set, const struct counter_io *io, size_t first)
{
    while (set->count > first)
        io->close(set->open[--set->count].handle);
}

/* A sum over only some of the CPUs would be wrong, so one failure closes them all. */
static struct format_cell open_on_cpus(struct opener *opener, size_t index, uint16_t cell)
{
    struct span cpus = span_of(opener->plan->list->events[index].cpus);
    struct format_cell state = {.cause = CAUSE_UNSUPPORTED};
    size_t start = opener->set->count;

    for (unsigned cpu, last; span_take_range(&cpus, &cpu, &last);) {
        for (; cpu <= last; cpu++) {
            opener->cpu = (int)cpu;
            opener->leader = NO_LEADER;
            state = open_event(opener, index, cell);
            if (state.cause) {
                close_from(opener->set, opener->io, start);
                return state;
            }
        }
    }
    return state;
}

void counter_set_open_machine(struct counter_set *set, const struct counter_plan *plan,
                              const struct counter_io *io, struct format_cell *cells)
{
    struct opener opener = {set, plan, io, -1, 0, NO_LEADER};

    set->count = 0;
    for (size_t i = 0; i < plan->list->count; i++) {
        uint16_t cell = plan->described[i].cell;
        if (cell == EVENT_NO_CELL)
            continue;
        cells[cell] = plan->described[i].flags & EVENT_MACHINE ? open_on_cpus(&opener, i, cell)
                                                               : (struct format_cell){};
    }
}

struct group_reading {
    uint64_t members, enabled, running;
    uint64_t value[GROUP_MAX];
};

static enum cause read_group(const struct counter_set *set, const struct counter_io *io,
                             size_t leader, struct group_reading *reading)
{
    size_t size = (3 + (size_t)set->open[leader].members) * sizeof(uint64_t);
    long got = io->read(set->open[leader].handle, reading, size);

    if (got == (long)size)
        return CAUSE_NONE;
    if (got == 0) /* a pinned group that lost its counters */
        return CAUSE_PMU_BUSY;
    return got == -EPERM ? CAUSE_SECCOMP : CAUSE_CLOSED;
}

void counter_set_read(const struct counter_set *set, const struct counter_io *io,
                      struct format_cell *cells)
{
    struct group_reading reading;
    struct format_cell sum = {};
    enum cause cause = CAUSE_NONE;
    size_t leader = 0;

    for (size_t i = 0; i < set->count; i++) {
        uint16_t cell = set->open[i].cell;
        if (i == 0 || set->open[i].members) {
            leader = i;
            cause = read_group(set, io, leader, &reading);
        }
        if (cause) {
            sum.cause = cause;
        } else {
            sum.value += reading.value[i - leader];
            sum.enabled += reading.enabled;
            sum.running += reading.running;
        }
        if (i + 1 < set->count && set->open[i + 1].cell == cell)
            continue; /* the same machine-wide event, on its next CPU */
        if (set->open[i].reach == REACH_SOME_CORES)
            sum.enabled = sum.running;
        if (!sum.cause && sum.enabled && !sum.running && set->open[i].reach == REACH_ALL)
            sum.cause = CAUSE_PMU_BUSY;
        sum.flags = cells[cell].flags;
        cells[cell] = sum;
        sum = (struct format_cell){};
    }
}

void counter_set_close(struct counter_set *set, const struct counter_io *io)
{
    close_from(set, io, 0);
}
