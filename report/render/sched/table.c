/* The totals of each thread, the CPU limits, and the longest waits, as text. */
#include "config/cause.h"
#include "report/render/sched/sched.h"

enum { WIDTH = 12, WAIT_FRAMES = 6 };

const struct column_style sched_columns[SCHEDULE_COLUMNS] = {
    [COLUMN_ELAPSED] = {"Elapsed", "elapsed", "elapsed_ns", true},
    [COLUMN_RUN] = {"Run time", "run|runtime", "run_ns", true},
    [COLUMN_DELAY] = {"Queue delay", "delay", "delay_ns", true},
    [COLUMN_BLOCKED] = {"Blocked", "blocked", "blocked_ns", true},
    [COLUMN_VOLUNTARY] = {"Voluntary", "voluntary|switch", "voluntary_switches", false},
    [COLUMN_FORCED] = {"Forced", "forced", "forced_switches", false},
    [COLUMN_MIGRATIONS] = {"Migrations", "migrations", "migrations", false},
    [COLUMN_LONGEST] = {"Max wait", "max", "longest_wait_ns", true},
};

const char *sched_why_no_switches(const struct schedule *schedule)
{
    return schedule->no_switches ? cause_text(schedule->no_switches)
                                 : "they were not asked for; use `pmushim sched record`, or set "
                                   "PMUSHIM_SCHED=yes";
}

static unsigned columns_of(const struct schedule *schedule)
{
    return schedule->switched ? SCHEDULE_COLUMNS : COLUMN_LONGEST;
}

static void put_row(const struct page *page, const struct schedule *schedule,
                    const struct schedule_row *row)
{
    for (unsigned column = 0; column < columns_of(schedule); column++) {
        uint64_t value = row->value[column];
        struct figure figure =
            sched_columns[column].is_time ? figure_time(value) : figure_number(value);
        bool is_least = row->is_partial && (column == COLUMN_DELAY || column == COLUMN_BLOCKED ||
                                            column == COLUMN_MIGRATIONS);
        char *text = schedule_knows(row, column)
                         ? memory_printf("%s%s", is_least ? ">" : "", figure.text)
                         : memory_printf("-");
        fprintf(page->out, " %*s", WIDTH - 1, text);
        free(text);
    }
}

static void put_limit(const struct page *page, const struct cpu_limit *limit, bool with_host)
{
    const struct format_throttling *first = &limit->first, *last = &limit->last;
    uint64_t periods = last->periods - first->periods;
    uint64_t throttled = last->throttled_periods - first->throttled_periods;
    char *title =
        memory_printf("CPU limit%s%s: %.3g CPUs (%s in each %s)", with_host ? " on " : "",
                      with_host ? limit->host : "", (double)last->quota / (double)last->period,
                      figure_time(last->quota).text, figure_time(last->period).text);

    if (first->time == last->time)
        page_line(page, INK_PLAIN, "%s; read only once, so throttling is not known", title);
    else
        page_line(page, throttled ? INK_WARNING : INK_PLAIN,
                  "%s; throttled in %s of %s periods (%.0f%%) for %s, over %s of the run", title,
                  figure_number(throttled).text, figure_number(periods).text,
                  figure_percent(throttled, periods),
                  figure_time(last->throttled - first->throttled).text,
                  figure_time(last->time - first->time).text);
    if (throttled)
        page_line(
            page, INK_PLAIN,
            "  Throttled time shows as queue delay; raise the limit, or run fewer threads at once");
    free(title);
}

static void put_limits(const struct page *page, const struct schedule *schedule)
{
    VEC_EACH (limit, &schedule->limits)
        put_limit(page, limit, schedule->limits.count > 1);
    if (!schedule->limits.count)
        page_line(
            page, INK_PLAIN, "CPU limit: %s",
            schedule->is_unlimited
                ? "none"
                : "not read: the run used too little CPU time, or its cgroup was out of reach");
}

void sched_put_table(const struct page *page, const struct schedule *schedule)
{
    size_t shown = sched_rows_shown(page, schedule), count = schedule->rows.count;

    page_head(page);
    fputc('\n', page->out);
    page_ink(page, INK_BOLD);
    for (unsigned column = 0; column < columns_of(schedule); column++)
        fprintf(page->out, "%*s", WIDTH, sched_columns[column].title);
    page_line(page, INK_BOLD, "  Tid:Thread");
    for (size_t i = 0; i < shown; i++) {
        const struct thread *thread = &page->model->threads.at[schedule->rows.at[i].thread];
        put_row(page, schedule, &schedule->rows.at[i]);
        page_line(page, INK_PLAIN, "  %u:%s", thread->tid, thread->name);
    }
    if (count > 1) {
        put_row(page, schedule, &schedule->total);
        page_line(page, INK_BOLD, "  all %s threads%s", figure_number(count).text,
                  shown < count ? "; --limit 0 shows each" : "");
    }
    fputc('\n', page->out);
    if (schedule->unread)
        page_line(page, INK_PLAIN, "No queue delay for %s thread%s: %s",
                  figure_number(schedule->unread).text, text_plural(schedule->unread, "s"),
                  schedule->switched || schedule->no_switches
                      ? "killed, or /proc did not give it"
                      : "too short or killed, or /proc did not give it; `pmushim sched record` "
                        "reads short ones too");
    put_limits(page, schedule);
}

static void put_stack(const struct page *page, const struct long_wait *wait)
{
    const struct model *model = page->model;
    uint32_t node = wait->node;

    for (size_t i = 0; node && i < WAIT_FRAMES; i++, node = model->nodes.at[node].parent) {
        fprintf(page->out, i ? " < " : "%*s", i ? 0 : 2 * WIDTH + 2, "");
        text_put(page->out, model->functions.at[model_leaf(model, node)->function].name);
    }
    fputs(node ? " < ...\n" : wait->node ? "\n" : "", page->out);
}

void sched_put_waits(const struct page *page, const struct schedule *schedule)
{
    if (schedule->switched < schedule->rows.count)
        page_line(page, INK_PLAIN, "No context switches%s: %s",
                  schedule->switched ? " for some threads" : ", so no longest waits",
                  sched_why_no_switches(schedule));
    if (schedule->lost_switches)
        page_line(page, INK_WARNING,
                  "%s context switches were lost: they came faster than they could be stored",
                  figure_number(schedule->lost_switches).text);
    if (!schedule->waits.count)
        return;
    fputc('\n', page->out);
    page_line(page, INK_BOLD, "%*s%*s  %s", WIDTH, "Long wait", WIDTH, "From",
              "Tid:Thread, why and where");
    VEC_EACH (wait, &schedule->waits) {
        const struct thread *thread = &page->model->threads.at[wait->span.thread];
        char *why =
            wait->node ? state_phrase(wait->state) : memory_text(span_words[wait->span.kind]);
        page_line(page, INK_PLAIN, "%*s%*s  %u:%s, %s", WIDTH,
                  figure_time(wait->span.until - wait->span.from).text, WIDTH,
                  figure_time(wait->span.from).text, thread->tid, thread->name, why);
        put_stack(page, wait);
        free(why);
    }
}
