/* The timeline as text: a lane for each thread, or a line for each span. */
#include <inttypes.h>
#include <sys/param.h>

#include "include/units.h"
#include "report/model/timeline.h"
#include "report/model/wall.h"
#include "report/render/sched/sched.h"

enum {
    LABEL_WIDTH = 24,
    USUAL_CELLS = 72,
    LEAST_CELLS = 20,
};

struct lanes {
    uint64_t from, step;
    size_t cells;
    struct lane {
        struct wall_times *cells; /* nullptr if the thread is not shown */
        bool has_switches;
    } *of_thread;
};

static void paint(void *context, const struct thread_span *span)
{
    const struct lanes *lanes = context;
    struct wall_times *cells = lanes->of_thread[span->thread].cells;
    uint64_t at = MAX(span->from, lanes->from);

    for (size_t cell = (at - lanes->from) / lanes->step;
         cells && cell < lanes->cells && at < span->until; cell++) {
        uint64_t until = MIN(span->until, lanes->from + (cell + 1) * lanes->step);
        cells[cell].of[span->kind] += until - at;
        at = until;
    }
}

/* Without switches, a sample stands for the time just before it. */
static void paint_sample(void *context, const struct tally *sample, unsigned state, uint64_t time)
{
    const struct lanes *lanes = context;

    if (!lanes->of_thread[sample->thread].has_switches)
        paint(context, &(struct thread_span){time - MIN(time, sample->weight), time, sample->thread,
                                             (uint16_t)state_class(state), SPAN_NO_CPU});
}

static char glyph_of(const struct wall_times *cell)
{
    uint64_t whole = wall_whole(cell);

    if (!whole)
        return ' ';
    if (cell->of[CLASS_WAITING] > whole / 4)
        return '!';
    if (cell->of[CLASS_ON_CPU] > whole / 2)
        return '#';
    return cell->of[CLASS_ON_CPU] ? '-' : '.';
}

static void put_lane(const struct page *page, const struct lanes *lanes, uint32_t index)
{
    const struct thread *thread = &page->model->threads.at[index];
    char *label = memory_printf("%u:%s", thread->tid, thread->name);

    text_put_column(page->out, label, LABEL_WIDTH);
    fputc('|', page->out);
    for (size_t cell = 0; cell < lanes->cells; cell++)
        fputc(glyph_of(&lanes->of_thread[index].cells[cell]), page->out);
    fputs("|\n", page->out);
    free(label);
}

void sched_put_map(const struct page *page, const struct schedule *schedule)
{
    const struct model *model = page->model;
    size_t shown = sched_rows_shown(page, schedule);
    uint64_t until = model->filter.until ? MIN(model->filter.until, model->span) : model->span;
    int room = page->options->width - LABEL_WIDTH - 2;
    struct lanes lanes = {.from = MIN(model->filter.from, until),
                          .cells =
                              page->options->width ? (size_t)MAX(room, LEAST_CELLS) : USUAL_CELLS};

    if (!schedule->switched && !wall_was_sampled(model))
        return;
    lanes.step = (until - lanes.from) / lanes.cells + 1;
    lanes.of_thread = memory_zeroed(model->threads.count, sizeof *lanes.of_thread);
    struct wall_times *cells = memory_zeroed(shown * lanes.cells, sizeof *cells);
    for (size_t i = 0; i < shown; i++)
        lanes.of_thread[schedule->rows.at[i].thread] = (struct lane){
            cells + i * lanes.cells, schedule_knows(&schedule->rows.at[i], COLUMN_LONGEST)};
    spans_visit(model, paint, &lanes);
    timeline_visit(model,
                   &(struct timeline_visitor){.wall_sample = paint_sample, .context = &lanes});

    fputc('\n', page->out);
    page_line(page, INK_BOLD, "Timeline from %s to %s, %s a column%s", figure_time(lanes.from).text,
              figure_time(until).text, figure_time(lanes.step).text,
              schedule->switched ? "" : ", from wall-clock samples");
    for (size_t i = 0; i < shown; i++)
        put_lane(page, &lanes, schedule->rows.at[i].thread);
    page_line(
        page, INK_FAINT,
        "# mostly running   - ran a little   ! kept from a CPU for over a quarter   . blocked");
    free(cells);
    free(lanes.of_thread);
}

struct history {
    struct thread_span *at;
    size_t count, capacity;
};

static void keep(void *context, const struct thread_span *span)
{
    VEC_PUSH((struct history *)context, *span);
}

static int earliest_first(const void *left, const void *right)
{
    const struct thread_span *a = left, *b = right;

    return a->from != b->from ? ORDER(a->from, b->from) : ORDER(a->thread, b->thread);
}

void sched_put_history(const struct page *page, const struct schedule *)
{
    struct history history = {};

    spans_visit(page->model, keep, &history);
    VEC_SORT(&history, earliest_first);
    page_line(page, INK_BOLD, "%13s %4s %13s  %-9s  %s", "Time (s)", "CPU", "Length (ms)", "State",
              "Tid:Thread");
    VEC_EACH (span, &history) {
        const struct thread *thread = &page->model->threads.at[span->thread];
        uint64_t from = span->from / NS_PER_US, length = (span->until - span->from) / NS_PER_US;
        fprintf(page->out, "%6" PRIu64 ".%06" PRIu64 " %4s %9" PRIu64 ".%03" PRIu64 "  %-9s  %u:",
                from / US_PER_SECOND, from % US_PER_SECOND,
                span->cpu == SPAN_NO_CPU ? "-" : figure_number(span->cpu).text, length / 1000,
                length % 1000, span_words[span->kind], thread->tid);
        text_put(page->out, thread->name);
        fputc('\n', page->out);
    }
    free(history.at);
}
