/* Fills the model's threads and tallies with the whole run, or with its latest window. */
#include <time.h>

#include "report/model/live/state.h"

#include "include/units.h"

/* A thread to show, and the totals to count from. */
struct member {
    uint32_t process, index;
    const struct thread *base; /* or nullptr */
};

struct members {
    struct member *at;
    size_t count, capacity;
};

static void add_member(struct live *live, struct members *members, uint32_t index,
                       const struct thread *base)
{
    struct live_thread *thread = &live->threads.at[index];

    if (!thread->shown)
        VEC_PUSH(members, (struct member){thread->totals.process, index, base});
    thread->shown = 1;
}

/* Those that changed in the window, and those that slept through it. */
static void add_recent_members(struct live *live, struct members *members)
{
    VEC_EACH (beat, &live->beats)
        VEC_EACH (state, &beat->before)
            add_member(live, members, state->index, &state->thread);
    VEC_EACH (file, &live->files) {
        if (!live->model.processes.at[(*file)->process].running)
            continue;
        VEC_EACH (stream, &(*file)->streams) {
            uint32_t index = (*stream)->thread;
            if (index != NO_INDEX && (*stream)->thread_at)
                add_member(live, members, index, &live->threads.at[index].totals);
        }
    }
}

static int by_process(const void *left, const void *right)
{
    const struct member *a = left, *b = right;

    return a->process != b->process ? ORDER(a->process, b->process) : ORDER(a->index, b->index);
}

static struct format_cell cell_gain(struct format_cell cell, const struct format_cell *base)
{
    cell.value = live_gain(cell.value, base->value);
    cell.enabled = live_gain(cell.enabled, base->enabled);
    cell.running = live_gain(cell.running, base->running);
    /* The counter works, and the thread did not run: its count is a true 0. */
    if (!cell.enabled && base->running)
        cell.enabled = cell.running = 1;
    return cell;
}

static void subtract(struct live *live, struct thread *thread, const struct thread *base)
{
    struct format_cell *cells = live->cells.at + live->cells.count;

    for (size_t field = 0; field < USAGE_FIELDS; field++)
        thread->usage.value[field] =
            live_gain(thread->usage.value[field],
                      field == USAGE_CPU_NS ? totals_cpu(base) : base->usage.value[field]);
    for (size_t i = 0; i < thread->cell_count; i++)
        cells[i] =
            i < base->cell_count ? cell_gain(thread->cells[i], &base->cells[i]) : thread->cells[i];
    live->cells.count += thread->cell_count;
    thread->cells = cells;
    thread->cpu_before = live_gain(thread->cpu_before, base->cpu_before);
    thread->samples -= base->samples;
    thread->sampled_ns -= base->sampled_ns;
}

static void show_threads(struct live *live, const struct members *members)
{
    struct model *model = &live->model;
    size_t cells = 0;

    VEC_EACH (member, members)
        cells += member->base ? live->threads.at[member->index].totals.cell_count : 0;
    live->cells.at = memory_resize(live->cells.at, cells, sizeof *live->cells.at);
    live->cells.count = model->threads.count = 0;
    VEC_EACH (process, &model->processes)
        process->first_thread = process->thread_count = 0;
    VEC_EACH (member, members) {
        struct process *process = &model->processes.at[member->process];
        struct thread thread = live->threads.at[member->index].totals;
        thread.usage.value[USAGE_CPU_NS] = totals_cpu(&thread);
        if (member->base)
            subtract(live, &thread, member->base);
        if (!process->thread_count++)
            process->first_thread = (uint32_t)model->threads.count;
        VEC_PUSH(&model->threads, thread);
        live->threads.at[member->index].shown = (uint32_t)model->threads.count;
    }
}

static void show_tallies(struct live *live, const struct sums *sums)
{
    VEC_EACH (sum, &sums->tallies) {
        struct tally tally = *sum;
        tally.thread = live->threads.at[tally.thread].shown - 1;
        VEC_PUSH(&live->model.tallies, tally);
    }
}

/* An idle process records nothing, but its time goes on. */
static void extend_running(struct model *model)
{
    struct timespec time;

    clock_gettime(CLOCK_REALTIME, &time);

    uint64_t now = live_gain((uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_nsec,
                             model->start_realtime);
    VEC_EACH (process, &model->processes) {
        uint64_t more = process->running ? live_gain(now, process->ended) : 0;
        process->ended += more;
        process->paused += process->is_paused ? more : 0;
    }
}

static void forget_sums(struct model *model)
{
    model->tallies.count = model->gaps.count = 0;
    model->span = model->elapsed = model->paused = 0;
    model->coverage = (struct coverage){};
    VEC_EACH (event, &model->events)
        event->samples = event->weight = event->gap = 0;
}

const struct model *live_model(struct live *live, bool whole)
{
    struct model *model = &live->model;
    struct members members = {};

    for (uint32_t i = 0; whole && i < live->threads.count; i++)
        add_member(live, &members, i, nullptr);
    if (!whole)
        add_recent_members(live, &members);
    VEC_SORT(&members, by_process);
    forget_sums(model);
    show_threads(live, &members);
    if (whole)
        show_tallies(live, &live->whole);
    for (size_t i = 0; !whole && i < live->beats.count; i++)
        show_tallies(live, &live->beats.at[i].sums);
    VEC_EACH (member, &members)
        live->threads.at[member->index].shown = 0;
    free(members.at);
    extend_running(model);
    coverage_settle(model);
    if (!whole)
        model->elapsed = live->beats.count ? live->now - live->beats.at[0].start : 0;
    model_name(model, &live->options.naming);
    return model;
}
