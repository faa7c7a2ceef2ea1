#include "report/model/timeline.h"

#include "report/model/store.h"

struct replay {
    const struct model *model;
    const struct timeline_visitor *visitor;
    uint32_t next_thread;
};

static uint32_t find_thread(void *context, const struct thread *)
{
    return ((struct replay *)context)->next_thread++;
}

/* In a large tree, a look at the node misses the cache. */
static bool is_dropped(const struct model *model, const struct tally *sample)
{
    return filter_has_code(&model->filter) && model->nodes.at[sample->node].dropped;
}

static void pass_sample(void *context, const struct tally *sample, uint64_t time)
{
    const struct replay *replay = context;

    if (replay->visitor->sample && !is_dropped(replay->model, sample))
        replay->visitor->sample(replay->visitor->context, sample, time);
}

static void pass_wall_sample(void *context, const struct tally *sample, unsigned state,
                             uint64_t time)
{
    const struct replay *replay = context;

    if (!is_dropped(replay->model, sample))
        replay->visitor->wall_sample(replay->visitor->context, sample, state, time);
}

static void pass_sched(void *context, uint32_t thread, const struct record *record, uint64_t origin)
{
    const struct replay *replay = context;

    replay->visitor->sched(replay->visitor->context, thread, record, origin);
}

static void pass_snapshot(void *context, uint32_t thread, const struct record *record,
                          uint64_t time)
{
    const struct replay *replay = context;
    struct thread totals = replay->model->threads.at[thread];

    totals.ended = time;
    totals.usage = record->snapshot.usage;
    totals.cells = record->cells;
    totals.cell_count = (uint16_t)record->cell_count;
    totals.flags |= THREAD_FINAL;
    replay->visitor->snapshot(replay->visitor->context, thread, &totals);
}

void timeline_visit(const struct model *model, const struct timeline_visitor *visitor)
{
    struct replay replay = {model, visitor, 0};
    const struct walk_sink sink = {find_thread,
                                   pass_sample,
                                   visitor->snapshot ? pass_snapshot : nullptr,
                                   &replay,
                                   .wall_sample = visitor->wall_sample ? pass_wall_sample : nullptr,
                                   .sched = visitor->sched ? pass_sched : nullptr};

    for (uint32_t i = 0; i < model->processes.count; i++) {
        replay.next_thread = model->processes.at[i].first_thread;
        /* A second walk only finds what the first one stored, so the model does not change. */
        if (!model->processes.at[i].stand_in)
            walk_process((struct model *)model, i, &sink);
    }
}
