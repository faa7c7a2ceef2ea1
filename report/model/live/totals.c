/* Keeps each thread's totals and samples, and what they were before each update. */
#include <stdckdint.h>
#include <string.h>

#include "report/model/live/state.h"

void sums_add(struct sums *sums, const struct tally *tally)
{
    uint32_t fresh = (uint32_t)sums->tallies.count;
    uint32_t owner =
        map_intern(&sums->owners, map_pair(tally->thread, tally->event), sums->owners.count);
    uint32_t place = map_intern(&sums->places, map_pair(owner, tally->node), fresh);

    if (place == fresh) {
        VEC_PUSH(&sums->tallies, *tally);
        return;
    }

    struct tally sum = sums->tallies.at[place];
    sum.weight += tally->weight;
    if (ckd_add(&sum.samples, sum.samples, tally->samples)) {
        sum = sums->tallies.at[place];
        VEC_PUSH(&sums->tallies, sum);
        sum = *tally;
    }
    sums->tallies.at[place] = sum;
}

void sums_free(struct sums *sums)
{
    free(sums->tallies.at);
    map_free(&sums->owners);
    map_free(&sums->places);
    *sums = (struct sums){};
}

static struct thread copy_of(const struct thread *thread)
{
    struct thread copy = *thread;
    size_t size = thread->cell_count * sizeof *thread->cells;

    copy.cells = size ? memcpy(memory_resize(nullptr, size, 1), thread->cells, size) : nullptr;
    return copy;
}

void totals_free(struct thread *thread)
{
    free((void *)thread->cells);
}

uint64_t totals_cpu(const struct thread *thread)
{
    uint64_t used = thread->usage.value[USAGE_CPU_NS];
    uint64_t shown = thread->cpu_before + thread->sampled_ns;

    return thread->flags & THREAD_FINAL || used > shown ? used : shown;
}

/* Returns the totals, for changing. */
static struct thread *touch(struct followed *file, uint32_t index)
{
    struct live *live = file->live;
    struct live_thread *thread = &live->threads.at[index];

    if (thread->beat != live->beat_number)
        VEC_PUSH(&live_beat(live)->before, (struct thread_state){index, copy_of(&thread->totals)});
    thread->beat = live->beat_number;
    file->changed = live->now;
    return &thread->totals;
}

static bool is_same(const struct thread *a, const struct thread *b)
{
    return a->ended == b->ended && a->flags == b->flags && a->name == b->name &&
           a->source == b->source && a->cpu_before == b->cpu_before &&
           memcmp(&a->usage, &b->usage, sizeof a->usage) == 0;
}

uint32_t totals_set(struct followed *file, uint32_t index, const struct thread *thread)
{
    struct live *live = file->live;

    if (index == NO_INDEX) {
        index = (uint32_t)live->threads.count;
        VEC_PUSH(&live->threads, (struct live_thread){});
    } else if (is_same(&live->threads.at[index].totals, thread)) {
        return index;
    }

    struct thread *totals = touch(file, index), old = *totals;
    *totals = copy_of(thread);
    totals->samples = old.samples;
    totals->sampled_ns = old.sampled_ns;
    totals_free(&old);
    if (thread->kind != THREAD_KIND_REAL)
        return index;
    for (size_t field = 0; field < USAGE_FIELDS; field++)
        file->known.value[field] += field == USAGE_CPU_NS
                                        ? totals_cpu(totals) - totals_cpu(&old)
                                        : totals->usage.value[field] - old.usage.value[field];
    return index;
}

void totals_add_sample(struct followed *file, const struct tally *sample)
{
    struct thread *totals = touch(file, sample->thread);
    uint64_t before = totals_cpu(totals);

    totals->samples++;
    if (sample->event == file->live->model.cpu_event)
        totals->sampled_ns += sample->weight;
    file->known.value[USAGE_CPU_NS] += totals_cpu(totals) - before;
    sums_add(&live_beat(file->live)->sums, sample);
}

static void set_stand_in(struct followed *file, uint32_t *index, enum thread_kind kind,
                         const struct format_usage *usage)
{
    struct model *model = &file->live->model;

    if (*index != NO_INDEX || memcmp(usage, &(struct format_usage){}, sizeof *usage) != 0)
        *index = totals_set(file, *index,
                            &(struct thread){.process = file->process,
                                             .name = store_text(model, stand_in_name(kind)),
                                             .kind = (uint8_t)kind,
                                             .flags = THREAD_FINAL,
                                             .usage = *usage});
}

void totals_set_remainders(struct followed *file)
{
    const struct model *model = &file->live->model;
    const struct format_usage *overflow = &file->header.overflow.usage;
    struct format_usage rest;

    if (model->filter.tids ||
        !filter_matches(model->filter.comms, model->processes.at[file->process].command))
        return;
    for (size_t field = 0; field < USAGE_FIELDS; field++)
        rest.value[field] = live_gain(file->header.usage.value[field],
                                      file->known.value[field] + overflow->value[field]);
    set_stand_in(file, &file->overflow, THREAD_KIND_OVERFLOW, overflow);
    set_stand_in(file, &file->unseen, THREAD_KIND_UNSEEN, &rest);
}
