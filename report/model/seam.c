#include "report/model/seam.h"

struct totals {
    struct format_usage usage;
    struct format_cell *cells;
};

struct seam {
    uint32_t index;
    uint16_t cell_count;
    uint64_t started, cpu_before;
    struct totals earlier, whole; /* before this window, and with it */
    struct format_cell *scratch;
};

void usage_add(struct format_usage *sum, const struct format_usage *more)
{
    for (size_t field = 0; field < USAGE_FIELDS; field++)
        sum->value[field] += more->value[field];
}

/* A cause in any window leaves the sum unknown, unless it is only that the counter had not run. */
static void add_cells(struct format_cell *sum, const struct format_cell *earlier,
                      const struct format_cell *later, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        bool lasts = earlier[i].cause && earlier[i].cause != CAUSE_PMU_BUSY;
        sum[i] = (struct format_cell){
            earlier[i].value + later[i].value, earlier[i].enabled + later[i].enabled,
            earlier[i].running + later[i].running, lasts ? earlier[i].cause : later[i].cause,
            earlier[i].flags | later[i].flags};
    }
}

static uint64_t key_of(const struct thread *thread)
{
    return map_pair(thread->tid, thread->kind);
}

static void take_window(struct seams *seams, struct seam *seam, const struct thread *thread)
{
    struct totals room = seam->earlier;

    seam->earlier = seam->whole;
    seam->whole = (struct totals){seam->earlier.usage, room.cells};
    usage_add(&seam->whole.usage, &thread->usage);
    add_cells(seam->whole.cells, seam->earlier.cells, thread->cells, seam->cell_count);
    seams->current = (size_t)(seam - seams->list.at);
}

static void seam_free(struct seam *seam)
{
    free(seam->earlier.cells);
    free(seam->whole.cells);
    free(seam->scratch);
}

void seams_begin(struct seams *seams, const struct thread *thread, uint32_t index)
{
    uint32_t place = map_intern(&seams->places, key_of(thread), (uint32_t)seams->list.count);
    struct seam seam = {index, thread->cell_count, thread->started, thread->cpu_before,
                        .scratch = nullptr};

    if (seam.cell_count) {
        seam.earlier.cells = memory_zeroed(seam.cell_count, sizeof *seam.scratch);
        seam.whole.cells = memory_zeroed(seam.cell_count, sizeof *seam.scratch);
        seam.scratch = memory_zeroed(seam.cell_count, sizeof *seam.scratch);
    }
    if (place == seams->list.count)
        VEC_PUSH(&seams->list, (struct seam){});
    seam_free(&seams->list.at[place]); /* of a thread that has ended, and had this tid */
    seams->list.at[place] = seam;
    take_window(seams, &seams->list.at[place], thread);
}

uint32_t seams_continue(struct seams *seams, struct thread *thread)
{
    bool goes_on = thread->flags & THREAD_CONTINUED || thread->kind != THREAD_KIND_REAL;
    uint32_t place = goes_on ? map_find(&seams->places, key_of(thread)) : NO_INDEX;

    if (place == NO_INDEX || seams->list.at[place].cell_count != thread->cell_count)
        return NO_INDEX;

    struct seam *seam = &seams->list.at[place];
    take_window(seams, seam, thread);
    thread->started = seam->started;
    thread->cpu_before = seam->cpu_before;
    thread->usage = seam->whole.usage;
    thread->cells = seam->whole.cells;
    return seam->index;
}

void seams_shift(struct seams *seams, struct record *snapshot)
{
    struct seam *seam = &seams->list.at[seams->current];

    usage_add(&snapshot->snapshot.usage, &seam->earlier.usage);
    if (snapshot->cell_count == seam->cell_count) {
        add_cells(seam->scratch, seam->earlier.cells, snapshot->cells, seam->cell_count);
        snapshot->cells = seam->scratch;
    }
}

void seams_free(struct seams *seams)
{
    VEC_EACH (seam, &seams->list)
        seam_free(seam);
    free(seams->list.at);
    map_free(&seams->places);
}
