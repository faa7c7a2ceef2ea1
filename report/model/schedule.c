#include "report/model/schedule.h"

#include <sys/param.h>

#include "report/model/timeline.h"

struct builder {
    struct schedule *schedule;
    const struct model *model;
    size_t most_waits;
    uint64_t shortest_kept; /* no wait below this is among the longest */
    struct pool groups;
    struct thread_sums {
        struct format_sched stored;
        uint64_t longest;
    } *threads;
};

static uint64_t less(uint64_t value, uint64_t part)
{
    return value > part ? value - part : 0;
}

static uint64_t length_of(const struct thread_span *span)
{
    return span->until - span->from;
}

/* Many processes read the counts of one group, so only the first and the last reading count. */
static void take_reading(struct builder *builder, uint32_t thread, struct format_throttling reading)
{
    const struct model *model = builder->model;
    struct schedule *schedule = builder->schedule;
    const char *host = model->processes.at[model->threads.at[thread].process].host;
    uint64_t key[] = {(uintptr_t)host, reading.group};

    schedule->is_unlimited |= !reading.quota;
    if (!reading.quota || !reading.period)
        return;
    uint32_t index = pool_number(&builder->groups, key, sizeof key);
    if (index == schedule->limits.count)
        VEC_PUSH(&schedule->limits, (struct cpu_limit){host, reading, reading});
    struct cpu_limit *limit = &schedule->limits.at[index];
    if (reading.time < limit->first.time)
        limit->first = reading;
    if (reading.time > limit->last.time)
        limit->last = reading;
}

static void take_record(void *context, uint32_t thread, const struct record *record,
                        uint64_t origin)
{
    struct builder *builder = context;
    struct format_sched *sum = &builder->threads[thread].stored;

    if (record->type == RECORD_THROTTLING) {
        struct format_throttling reading = record->throttling;
        reading.time += origin;
        take_reading(builder, thread, reading);
    } else if (record->type == RECORD_SCHED) {
        sum->flags |= record->sched.flags;
        sum->covered += record->sched.covered;
        sum->delay += record->sched.delay;
        sum->migrations += record->sched.migrations;
        builder->schedule->lost_switches += record->sched.lost_switches;
        if (record->sched.no_switches)
            builder->schedule->no_switches = record->sched.no_switches;
    }
}

static int longest_first(const void *left, const void *right)
{
    const struct thread_span *a = left, *b = right;

    return length_of(a) != length_of(b) ? ORDER(length_of(b), length_of(a))
                                        : ORDER(a->from, b->from);
}

static void keep_longest(struct builder *builder)
{
    struct schedule *schedule = builder->schedule;

    VEC_SORT(&schedule->waits, longest_first);
    if (schedule->waits.count > builder->most_waits) {
        builder->shortest_kept = length_of(&schedule->waits.at[builder->most_waits].span);
        schedule->waits.count = builder->most_waits;
    }
}

static void take_span(void *context, const struct thread_span *span)
{
    struct builder *builder = context;
    uint64_t *longest = &builder->threads[span->thread].longest;

    if (span->kind == CLASS_ON_CPU)
        return;
    *longest = MAX(*longest, length_of(span));
    if (length_of(span) >= builder->shortest_kept)
        VEC_PUSH(&builder->schedule->waits, (struct long_wait){.span = *span});
    if (builder->schedule->waits.count / 4 > builder->most_waits)
        keep_longest(builder);
}

static int by_thread_and_time(const void *left, const void *right)
{
    const struct thread_span *a = left, *b = right;

    return a->thread != b->thread ? ORDER(a->thread, b->thread) : ORDER(a->from, b->from);
}

static int holds(const void *moment, const void *wait)
{
    const struct thread_span *a = moment, *b = wait;

    return a->thread == b->thread && a->from >= b->from && a->from <= b->until
               ? 0
               : by_thread_and_time(a, b);
}

/* The last look within a wait stands, as the first also closes the wait before. */
static void take_look(void *context, const struct tally *sample, unsigned state, uint64_t time)
{
    struct schedule *schedule = context;
    struct thread_span moment = {.from = time, .thread = sample->thread};
    struct long_wait *wait =
        bsearch(&moment, schedule->waits.at, schedule->waits.count, sizeof *wait, holds);

    if (wait && wait->span.kind == CLASS_BLOCKED && state_class(state) == CLASS_BLOCKED) {
        wait->node = sample->node;
        wait->state = state;
    }
}

static void find_stacks(struct schedule *schedule, const struct model *model)
{
    VEC_SORT(&schedule->waits, by_thread_and_time);
    if (schedule->waits.count)
        timeline_visit(model,
                       &(struct timeline_visitor){.wall_sample = take_look, .context = schedule});
    VEC_SORT(&schedule->waits, longest_first);
}

static void set(struct schedule_row *row, enum schedule_column column, bool known, uint64_t value)
{
    row->value[column] = known ? value : 0;
    row->known |= known ? 1U << column : 0;
}

/* A thread that never slept was waiting for a CPU whenever it had none. */
static struct schedule_row row_of(const struct builder *builder, uint32_t index)
{
    const struct thread *thread = &builder->model->threads.at[index];
    const struct format_sched *stored = &builder->threads[index].stored;
    const uint64_t *used = thread->usage.value;
    uint64_t paused = builder->model->processes.at[thread->process].paused;
    uint64_t life = less(thread->ended, thread->started);
    uint64_t run = less(used[USAGE_CPU_NS], thread->cpu_before);
    uint64_t elapsed = paused ? stored->covered : life;
    bool has_switches = !(thread->flags & THREAD_CPU_ONLY);
    bool is_read = stored->flags & SCHED_HAS_DELAY;
    bool never_slept = has_switches && !used[USAGE_VOLUNTARY_SWITCHES] && !paused;
    uint64_t delay = is_read ? stored->delay : less(elapsed, run);
    struct schedule_row row = {index, .is_partial = is_read && stored->covered < elapsed / 10 * 9};

    set(&row, COLUMN_ELAPSED, elapsed || !paused, elapsed);
    set(&row, COLUMN_RUN, true, run);
    set(&row, COLUMN_DELAY, is_read || never_slept, delay);
    set(&row, COLUMN_BLOCKED, (is_read && !row.is_partial) || never_slept,
        never_slept ? 0 : less(elapsed, run + delay));
    set(&row, COLUMN_VOLUNTARY, has_switches, used[USAGE_VOLUNTARY_SWITCHES]);
    set(&row, COLUMN_FORCED, has_switches, used[USAGE_FORCED_SWITCHES]);
    set(&row, COLUMN_MIGRATIONS, stored->flags & SCHED_HAS_MIGRATIONS, stored->migrations);
    set(&row, COLUMN_LONGEST, stored->flags & SCHED_HAS_SWITCHES, builder->threads[index].longest);
    return row;
}

static void add_row(struct schedule *schedule, struct schedule_row row)
{
    struct schedule_row *total = &schedule->total;

    VEC_PUSH(&schedule->rows, row);
    for (unsigned column = 0; column < COLUMN_LONGEST; column++)
        total->value[column] += row.value[column];
    total->value[COLUMN_LONGEST] = MAX(total->value[COLUMN_LONGEST], row.value[COLUMN_LONGEST]);
    total->known |= row.known;
    total->is_partial |= row.is_partial || !schedule_knows(&row, COLUMN_DELAY);
    schedule->unread += !schedule_knows(&row, COLUMN_DELAY);
    schedule->switched += schedule_knows(&row, COLUMN_LONGEST);
}

void schedule_build(struct schedule *schedule, const struct model *model, size_t most_waits)
{
    struct builder builder = {schedule, model, most_waits,
                              .threads =
                                  memory_zeroed(model->threads.count, sizeof *builder.threads)};

    *schedule = (struct schedule){};
    timeline_visit(model, &(struct timeline_visitor){.sched = take_record, .context = &builder});
    spans_visit(model, take_span, &builder);
    keep_longest(&builder);
    find_stacks(schedule, model);
    for (uint32_t i = 0; i < model->threads.count; i++)
        if (model->threads.at[i].kind == THREAD_KIND_REAL)
            add_row(schedule, row_of(&builder, i));
    pool_free(&builder.groups);
    free(builder.threads);
}

static int greatest_first(const void *left, const void *right, void *context)
{
    const struct schedule_row *a = left, *b = right;
    enum schedule_column column = *(enum schedule_column *)context;

    column = a->value[column] != b->value[column] ? column : COLUMN_RUN;
    return a->value[column] != b->value[column] ? ORDER(b->value[column], a->value[column])
                                                : ORDER(a->thread, b->thread);
}

void schedule_sort(struct schedule *schedule, enum schedule_column column)
{
    if (schedule->rows.count)
        qsort_r(schedule->rows.at, schedule->rows.count, sizeof *schedule->rows.at, greatest_first,
                &column);
}

void schedule_free(struct schedule *schedule)
{
    free(schedule->rows.at);
    free(schedule->limits.at);
    free(schedule->waits.at);
}
