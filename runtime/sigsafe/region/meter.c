#include "runtime/sigsafe/region/meter.h"

#include "runtime/sigsafe/kernel/apart.h"
#include "runtime/sigsafe/kernel/clock.h"
#include "runtime/sigsafe/store/store.h"

enum {
    /* No page fault and no context switch is over in so short a time. */
    QUIET_NS = 150,
    /* The kernel is asked at least this often, though all is quiet or measuring is paused. */
    REST_NS = 200000,
    /* If our own calls took longer, the thread was switched out in them. */
    CALLS_NS = 10000,
    CPU_WORD = METER_USAGE + USAGE_CPU_NS,
};

static void raise_to(volatile uint64_t *word, uint64_t value)
{
    if (value > *word)
        *word = value;
}

void meter_take_usage(volatile uint64_t *words, const struct format_usage *usage,
                      const struct format_usage *ours)
{
    for (int field = 0; field < USAGE_FIELDS; field++)
        raise_to(&words[METER_USAGE + field],
                 minus_or_zero(usage->value[field], ours->value[field]));
}

void meter_take_cells(volatile uint64_t *words, const struct format_cell *cells)
{
    words += METER_CELLS;
    for (size_t i = 0; i < plan.counters.cells; i++, words += METER_CELL_WORDS) {
        raise_to(&words[0], cells[i].value);
        raise_to(&words[1], cells[i].enabled);
        raise_to(&words[2], cells[i].running);
    }
}

static bool needs_usage(const struct format_cell *cells)
{
    for (size_t i = 0; i < plan.counters.list->count; i++) {
        const struct format_event *event = &plan.counters.described[i];
        if (event->usage && (event->cell == EVENT_NO_CELL || cells[event->cell].cause))
            return true;
    }
    return false;
}

void meter_start(struct meter *meter, const struct thread *thread)
{
    meter->thread = thread;
    meter->count = METER_CELLS + METER_CELL_WORDS * plan.counters.cells;
    meter->seen = meter->due = meter->rest_until = 0;
    meter->switches = UINT64_MAX;
    for (size_t i = 0; i < meter->count; i++)
        meter->words[i] = 0;
    memcpy(meter->cells, thread->spare.cells, plan.counters.cells * sizeof *meter->cells);
    meter->has_usage = needs_usage(meter->cells);
    direct_start(&meter->direct, &thread->counters);
}

/* A thread that keeps its CPU uses as much CPU time as passes, but for what interrupts and the
 * hypervisor take. So the CPU clock is read only after a switch or a tick, which is when the usage
 * moves past it. To read it more often would also let the scheduler switch threads between ticks,
 * where a CPU timer never finds this one. */
static void follow_cpu(struct meter *meter, const struct format_usage *usage)
{
    const uint64_t *value = usage->value;
    uint64_t switches = value[USAGE_VOLUNTARY_SWITCHES] + value[USAGE_FORCED_SWITCHES];
    if (switches == meter->switches && value[USAGE_USER_NS] + value[USAGE_SYSTEM_NS] <= meter->cpu)
        return;
    meter->has_usage &= clock_cpu(CLOCK_THREAD_CPUTIME_ID, &meter->cpu);
    meter->cpu_time = clock_monotonic();
    meter->switches = switches;
}

/* Returns whether it called the kernel. */
static bool read_usage(struct meter *meter, uint64_t now)
{
    /* No time at all has passed on a clock that is too coarse to tell. */
    bool is_quiet = now != meter->seen && now - meter->seen < QUIET_NS && now < meter->due;
    if (is_quiet || !meter->has_usage)
        return false;
    struct format_usage usage = {};
    meter->has_usage = usage_without_clock(&usage);
    struct format_usage ours = meter->thread->ours;
    ours.value[USAGE_MINOR_FAULTS] += store_faults;
    ours.value[USAGE_VOLUNTARY_SWITCHES] += apart_waits;
    meter_take_usage(meter->words, &usage, &ours);

    follow_cpu(meter, &usage);
    meter->due = now + REST_NS;
    return true;
}

static bool read_cells(struct meter *meter, uint64_t now)
{
    if (!meter->direct.set->count)
        return false;
    uint64_t reads = meter->direct.reads;
    direct_read(&meter->direct, now, meter->cells);
    meter_take_cells(meter->words, meter->cells);
    return reads != meter->direct.reads;
}

/* What is counted in a pause is thrown away, so a recent reading will do. */
static bool may_rest(struct meter *meter, uint64_t now)
{
    if (!atomic_load_explicit(&plan.paused, memory_order_relaxed))
        return false;
    if (now < meter->rest_until)
        return true;
    meter->rest_until = now + REST_NS;
    return false;
}

/* The thread is known to have had its CPU from the last reading of that clock until running_at. */
static void advance(struct meter *meter, uint64_t time, uint64_t running_at)
{
    uint64_t cpu = meter->cpu + minus_or_zero(running_at, meter->cpu_time);
    uint64_t most = meter->words[CPU_WORD] + minus_or_zero(time, meter->words[METER_TIME]);
    if (meter->has_usage)
        raise_to(&meter->words[CPU_WORD], MIN(cpu, most));
    raise_to(&meter->words[METER_TIME], time);
}

/* The counters are read nearest to the region, as they would count our own work. */
static inline void read_all(struct meter *meter, bool at_begin)
{
    uint64_t now = clock_monotonic();
    if (may_rest(meter, now)) {
        advance(meter, now, 0);
        return;
    }
    bool called = at_begin && read_usage(meter, now);
    called |= read_cells(meter, now);
    called |= !at_begin && read_usage(meter, now);
    meter->seen = called ? clock_monotonic() : now;
    if (meter->seen - now > CALLS_NS)
        meter->due = 0;
    uint64_t time = at_begin ? meter->seen : now;
    advance(meter, time, MIN(time, now + CALLS_NS));
}

void meter_read_at_begin(struct meter *meter)
{
    read_all(meter, true);
}

void meter_read_at_end(struct meter *meter)
{
    read_all(meter, false);
}
