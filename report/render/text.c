/* The text report: what ran and what went wrong, counters, functions, and coverage. */
#include <limits.h>
#include <stdarg.h>
#include <string.h>

#include "config/cause.h"
#include "report/render/text_parts.h"
#include "report/render/wall.h"

enum { LINES_OF_ONE_KIND = 5, NAME_MIN_WIDTH = 24 };

void page_line(const struct page *page, enum ink ink, const char *format, ...)
{
    char line[2 * PATH_MAX];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    page_ink(page, ink);
    text_put(page->out, line);
    page_ink(page, INK_PLAIN);
    fputc('\n', page->out);
}

void page_function(const struct page *page, const struct function *function, int indent)
{
    const char *ending = function->inlined ? " (inlined)" : "";
    int room = page->options->width ? page->options->width - indent - (int)strlen(ending) : INT_MAX;

    text_put_within(page->out, function->name, room > NAME_MIN_WIDTH ? room : NAME_MIN_WIDTH);
    fputs(ending, page->out);
}

static void put_title(const struct page *page)
{
    const struct model *model = page->model;
    const struct coverage *coverage = &model->coverage;
    char *runs = model->runs.count == 1 ? memory_printf("run %s", model->runs.at[0])
                                        : memory_printf("%zu runs", model->runs.count);

    page_line(page, INK_BOLD, "Profile of %s: %s process%s, %s thread%s, %s elapsed (%s)",
              model_title(model), figure_number(coverage->processes).text,
              text_plural(coverage->processes, "es"), figure_number(coverage->threads).text,
              text_plural(coverage->threads, "s"), figure_time(model->elapsed).text, runs);
    free(runs);
}

static void put_unfinished(const struct page *page, bool running, size_t count)
{
    const char *state =
        running ? "is still running" : "did not finish: it was killed, or still runs elsewhere";
    const struct process *first = nullptr;

    VEC_EACH (process, &page->model->processes)
        if (!first && process->ending == ENDING_NONE && process->running == running)
            first = process;
    if (first && !running && first->thread_count &&
        page->model->threads.at[first->first_thread].cause == CAUSE_RAW_SIGNALS)
        state = "ends without libc, so its ending was not seen";
    if (first)
        page_line(page, INK_WARNING, "%s (pid %u) %s; totals are as last updated", first->command,
                  first->pid, state);
    if (count > 1)
        page_line(page, INK_WARNING, "The same holds for %zu more process%s", count - 1,
                  text_plural(count - 1, "es"));
}

static void put_lines(const struct page *page, const struct text_list *list, const char *label,
                      enum ink ink)
{
    size_t shown = list->count;

    if (page->options->limit && shown > LINES_OF_ONE_KIND + 1)
        shown = LINES_OF_ONE_KIND;
    for (size_t i = 0; i < shown; i++)
        page_line(page, ink, "%s: %s", label, list->at[i]);
    if (shown < list->count)
        page_line(page, ink, "%s: %zu more; --limit 0 shows them", label, list->count - shown);
}

/* Returns "perf", "the CPU timer" or both. */
static const char *source_words(const struct coverage *coverage)
{
    bool perf = coverage->sources[SOURCE_PERF_SIGNAL] || coverage->sources[SOURCE_PERF_TRAP];

    if (coverage->sources[SOURCE_TIMER])
        return perf ? "perf and timer" : "timer";
    return perf ? "perf" : "none";
}

static void put_coverage_line(const struct page *page)
{
    const struct model *model = page->model;
    const struct coverage *coverage = &model->coverage;
    uint64_t lost = coverage_lost(coverage);
    char *sampled;

    if (model->cpu_event == NO_INDEX)
        sampled = memory_printf("%s of CPU time used", figure_time(coverage->used_ns).text);
    else
        sampled = memory_printf("%s sampled%s of %s CPU time (%.1f%%)",
                                figure_time(coverage->sampled_ns).text,
                                model->filter.regions             ? " in these regions,"
                                : filter_has_time(&model->filter) ? " in this window,"
                                                                  : "",
                                figure_time(coverage->used_ns).text,
                                figure_percent(coverage->sampled_ns, coverage->used_ns));
    page_line(page, INK_PLAIN, "Coverage: %s; source %s; %s sample%s, %s lost, %s cut", sampled,
              source_words(coverage), figure_number(coverage->samples).text,
              text_plural(coverage->samples, "s"), figure_number(lost).text,
              figure_number(coverage->cut_samples).text);
    free(sampled);
}

static void put_sources(const struct page *page)
{
    static const char *const outcomes[SOURCES] = {
        [SOURCE_NONE] = "not sampled",
        [SOURCE_TIMER] = "sampled by the CPU timer",
        [SOURCE_PERF_SIGNAL] = "sampled in user mode only",
        [SOURCE_PERF_TRAP] = "sampled in part",
    };

    for (unsigned source = 0; source < SOURCES; source++) {
        for (unsigned cause = 0; cause < CAUSES; cause++) {
            size_t count = page->model->coverage.causes[source][cause];
            bool user_only = source == SOURCE_PERF_TRAP && cause == CAUSE_PRIVILEGE;
            if (count)
                page_line(page, INK_PLAIN, "  %s thread%s %s: %s", figure_number(count).text,
                          text_plural(count, "s"),
                          cause == CAUSE_SWITCHES
                              ? "sampled less often"
                              : outcomes[user_only ? SOURCE_PERF_SIGNAL : source],
                          cause_text(cause));
        }
    }
}

static void put_coverage(const struct page *page)
{
    const struct coverage *coverage = &page->model->coverage;

    put_coverage_line(page);
    put_sources(page);
    VEC_EACH (event, &page->model->events)
        if (event->cause)
            page_line(page, INK_WARNING, "  %s: not sampled%s: %s", event->name,
                      event->samples ? " everywhere" : "", cause_text(event->cause));
    for (unsigned drop = 0; drop < DROP_SLOTS; drop++)
        if (coverage->drops[drop])
            page_line(page, INK_WARNING, "  %s %s: %s", figure_number(coverage->drops[drop]).text,
                      drop == DROP_THROTTLED ? "times" : "lost", drop_text(drop));
    for (unsigned mark = 0; mark < MODEL_CUTS; mark++)
        if (coverage->cuts[mark])
            page_line(page, INK_PLAIN, "  %s cut: %s%s", figure_number(coverage->cuts[mark]).text,
                      model_cut_text(mark),
                      mark == MARK_CUT_DEPTH ? "; raise PMUSHIM_MAX_STACK" : "");
}

void page_head(const struct page *page)
{
    put_title(page);
    put_lines(page, &page->model->problems, "Problem", INK_WARNING);
    put_unfinished(page, false, page->model->coverage.unfinished);
    put_unfinished(page, true, page->model->coverage.running);
}

void page_foot(const struct page *page)
{
    put_coverage(page);
    put_lines(page, &page->model->notes, "Note", INK_PLAIN);
}

int render_text(FILE *out, const struct model *model, const struct render_options *options)
{
    const struct page page = {out, model, options};

    page_head(&page);
    page_hosts(&page);
    page_counters(&page);
    page_jobs(&page);
    page_wall(&page);
    page_regions(&page);
    page_table(&page);
    fputc('\n', out);
    page_foot(&page);
    return 0;
}
