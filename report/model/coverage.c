/* Accounts for all the CPU time that was used: what samples cover, and why they miss the rest. */
#include <math.h>

#include "report/model/store.h"

#include "include/units.h"

constexpr int NOISE_PERIODS = 3;

/* A difference below this share of the CPU time is within what clocks disagree by. */
static const double noise_share = 0.01;

/* The threads whose unsampled time has one explanation. */
struct shortfall {
    double net;      /* a short thread's samples may weigh more than it used, and others' less */
    double positive; /* of the threads that fall short */
    size_t threads;
};

static uint64_t cpu_before(const struct thread *thread)
{
    uint64_t used = thread->usage.value[USAGE_CPU_NS];

    return thread->cpu_before < used ? thread->cpu_before : used;
}

static double unsampled(const struct thread *thread)
{
    return (double)(thread->usage.value[USAGE_CPU_NS] - cpu_before(thread)) -
           (double)thread->sampled_ns;
}

static bool has_drops(const struct process *process)
{
    for (size_t i = 0; i < DROP_SLOTS; i++)
        if (process->drops[i])
            return true;
    return false;
}

static unsigned explain(const struct model *model, const struct thread *thread)
{
    const struct process *process = &model->processes.at[thread->process];

    if (thread->kind != THREAD_KIND_REAL)
        return thread->kind == THREAD_KIND_OVERFLOW ? MARK_GAP_OVERFLOW : MARK_GAP_UNSEEN;
    if (thread->source == SOURCE_NONE)
        return MARK_GAP_NO_SOURCE + (thread->cause < CAUSES ? thread->cause : (unsigned)CAUSES);
    if (!process->store->samples_cpu)
        return MARK_GAP_NO_SOURCE + CAUSE_SETTING;
    if (has_drops(process))
        return MARK_GAP_LOST;
    return thread->flags & THREAD_USER_ONLY ? MARK_GAP_KERNEL : MARK_GAP_OTHER;
}

static double sampling_period(const struct model *model)
{
    const struct sampled_event *event = &model->events.at[model->cpu_event];
    double asked =
        event->frequency ? (double)NS_PER_SECOND / event->frequency : (double)event->period;

    return fmax(asked, event->samples ? (double)event->weight / (double)event->samples : 0);
}

static bool is_noise(const struct model *model, unsigned mark, const struct shortfall *shortfall)
{
    double period = sampling_period(model), small = noise_share * (double)model->coverage.used_ns;
    /* Each thread may be off by a period, either way. */
    double chance = period * (NOISE_PERIODS + sqrt((double)shortfall->threads));

    switch (mark) {
    case MARK_GAP_OTHER:
        return shortfall->net <= fmax(chance, small);
    case MARK_GAP_KERNEL:
    case MARK_GAP_LOST:
        return shortfall->net <= chance;
    case MARK_GAP_UNSEEN:
        /* Before a process ends, its total and those of its threads are of different moments. */
        if (model->coverage.unfinished || model->coverage.running)
            return shortfall->net <= fmax(chance, small);
        return shortfall->net <= period * NOISE_PERIODS;
    default:
        return shortfall->net <= 0;
    }
}

static void add_gap(struct model *model, size_t thread, unsigned mark, double weight)
{
    struct sampled_event *event = &model->events.at[model->cpu_event];

    if (weight < 1 || weight >= (double)UINT64_MAX)
        return;

    struct tally gap = {(uint32_t)thread, store_mark(model, 0, mark),
                        .event = (uint16_t)model->cpu_event, .weight = (uint64_t)weight};
    if (mark == MARK_GAP_KERNEL) {
        VEC_PUSH(&model->tallies, gap);
        event->weight += gap.weight;
    } else {
        VEC_PUSH(&model->gaps, gap);
        event->gap += gap.weight;
    }
}

static void add_gaps(struct model *model)
{
    struct shortfall shortfalls[MARKS] = {};
    double shares[MARKS];

    VEC_EACH (thread, &model->threads) {
        struct shortfall *shortfall = &shortfalls[explain(model, thread)];
        shortfall->net += unsampled(thread);
        shortfall->positive += fmax(unsampled(thread), 0);
        shortfall->threads++;
    }
    for (unsigned mark = 0; mark < MARKS; mark++)
        shares[mark] = is_noise(model, mark, &shortfalls[mark])
                           ? 0
                           : shortfalls[mark].net / shortfalls[mark].positive;
    for (size_t i = 0; i < model->threads.count; i++) {
        const struct thread *thread = &model->threads.at[i];
        unsigned mark = explain(model, thread);
        add_gap(model, i, MARK_GAP_BEFORE, (double)cpu_before(thread));
        add_gap(model, i, mark, unsampled(thread) * shares[mark]);
    }
}

static void sum_threads(struct model *model, struct process *process)
{
    struct coverage *coverage = &model->coverage;
    uint64_t by_source[SOURCES] = {};

    for (size_t i = 0; i < process->thread_count; i++) {
        const struct thread *thread = &model->threads.at[process->first_thread + i];
        coverage->used_ns += thread->usage.value[USAGE_CPU_NS];
        coverage->sampled_ns += thread->sampled_ns;
        coverage->samples += thread->samples;
        if (thread->ended > process->ended)
            process->ended = thread->ended;
        if (thread->kind != THREAD_KIND_REAL)
            continue;
        coverage->threads++;
        coverage->sources[thread->source]++;
        if (thread->cause == CAUSE_HECTIC) /* also if it has gone back to its ring */
            coverage->causes[SOURCE_TIMER][CAUSE_HECTIC]++;
        else if (thread->cause && thread->cause < CAUSES)
            coverage->causes[thread->source][thread->cause]++;
        by_source[thread->source] += thread->usage.value[USAGE_CPU_NS] + 1;
    }
    for (unsigned source = 0; source < SOURCES; source++)
        if (by_source[source] > by_source[process->source])
            process->source = source;
}

static void sum_process(struct model *model, struct process *process)
{
    struct coverage *coverage = &model->coverage;

    sum_threads(model, process);
    coverage->processes += !process->stand_in;
    coverage->running += process->running;
    model->paused = process->paused > model->paused ? process->paused : model->paused;
    coverage->unfinished += process->ending == ENDING_NONE && !process->running;
    for (size_t i = 0; i < DROP_SLOTS; i++)
        coverage->drops[i] += process->drops[i];
    if (process->ended > model->span) {
        model->elapsed +=
            process->ended - (process->started > model->span ? process->started : model->span);
        model->span = process->ended;
    }
}

uint64_t coverage_lost(const struct coverage *coverage)
{
    uint64_t lost = 0;

    for (unsigned drop = 0; drop < DROP_SLOTS; drop++)
        lost += drop == DROP_THROTTLED || drop == DROP_REGION ? 0 : coverage->drops[drop];
    return lost;
}

void coverage_settle(struct model *model)
{
    VEC_EACH (process, &model->processes)
        sum_process(model, process);
    model->paused = model->paused < model->elapsed ? model->paused : model->elapsed;
    model->elapsed -= model->paused;
    if (model->paused)
        store_note(model, memory_printf("measuring was paused for %.3f s, which the counts, the "
                                        "samples and the elapsed time leave out",
                                        (double)model->paused / NS_PER_SECOND));
    VEC_EACH (tally, &model->tallies) {
        unsigned cut = model->nodes.at[tally->node].cut;
        model->events.at[tally->event].samples += tally->samples;
        model->events.at[tally->event].weight += tally->weight;
        if (cut) {
            model->coverage.cuts[cut - 1] += tally->samples;
            model->coverage.cut_samples += tally->samples;
        }
    }
    /* Totals are of the whole run, so they say nothing about a part of its time. */
    if (model->cpu_event != NO_INDEX && !filter_splits_threads(&model->filter) &&
        !model->filter.counters_only)
        add_gaps(model);
}
