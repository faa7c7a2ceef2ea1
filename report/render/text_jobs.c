/* The part of the text report that sets the ranks of a job side by side. */
#include "report/model/jobs.h"
#include "report/render/text_parts.h"

enum { MOST_JOBS = 3, MOST_ROWS = 5 };

static bool shows_all(const struct page *page)
{
    return page->options->all_threads || !page->options->limit;
}

static void put_heading(const struct page *page, const char *title)
{
    page_line(page, INK_BOLD, "%12s%7s%12s%12s%7s%10s  %s", "Min", "Rank", "Mean", "Max", "Rank",
              "Max/mean", title);
}

/* Leaves the line open for the figure's name, and returns the columns taken. */
static int put_spread(const struct page *page, const struct job *job, const struct spread *spread,
                      const struct figure figures[3])
{
    return fprintf(page->out, " %11s %6u %11s %11s %6u %9.2f  ", figures[0].text,
                   job->ranks.at[spread->at_min].number, figures[1].text, figures[2].text,
                   job->ranks.at[spread->at_max].number,
                   spread->sum ? (double)spread->max * spread->count / (double)spread->sum : 1);
}

static void put_time(const struct page *page, const struct job *job, enum rank_time time,
                     const char *name)
{
    const struct spread *spread = &job->times[time];

    put_spread(page, job, spread,
               (struct figure[]){figure_time(spread->min), figure_time(spread_mean(spread)),
                                 figure_time(spread->max)});
    page_line(page, INK_PLAIN, "%s", name);
}

static void put_counter(const struct page *page, const struct job *job, size_t index)
{
    const struct counter *counter = &page->model->counters.at[index];
    const struct spread *spread = &job->counters[index];
    const struct count *least = &job->ranks.at[spread->at_min].counts[index];
    struct count mean = {.counted = true, .value = spread_mean(spread)};
    char label[COUNT_LABEL_SIZE];

    put_spread(
        page, job, spread,
        (struct figure[]){figure_count(counter, least), figure_count(counter, &mean),
                          figure_count(counter, &job->ranks.at[spread->at_max].counts[index])});
    text_put(page->out, count_label(counter, least, label));
    if (spread->count < job->ranks.count)
        fprintf(page->out, " (counted in %s of the ranks)", figure_number(spread->count).text);
    fputc('\n', page->out);
}

static void put_functions(const struct page *page, const struct job *job)
{
    const struct model *model = page->model;
    bool by_total = page->options->columns == COLUMNS_CHILDREN;
    size_t rows = page->options->limit ? page->options->limit : SIZE_MAX;

    if (!job->functions.count)
        return;

    const struct sampled_event *event = &model->events.at[model_main_event(model)];
    char *title = memory_printf("Function (%s %s)", event->name, by_total ? "total" : "self");
    put_heading(page, title);
    free(title);
    /* The summary leaves the screen to the table of all ranks. */
    rows = page->options->width ? MOST_ROWS : rows;
    VEC_EACH (row, &job->functions) {
        const struct spread *spread = by_total ? &row->total : &row->self;
        if (!rows-- || !spread->sum ||
            figure_percent(spread->sum, event->weight) < page->options->percent_limit)
            break;

        int taken = put_spread(page, job, spread,
                               (struct figure[]){figure_weight(event, spread->min),
                                                 figure_weight(event, spread_mean(spread)),
                                                 figure_weight(event, spread->max)});
        page_function(page, &model->functions.at[row->function], taken);
        fputc('\n', page->out);
    }
}

static void put_straggler(const struct page *page, const struct job *job,
                          const struct straggler *straggler)
{
    const struct rank *rank = &job->ranks.at[straggler->rank];
    bool has_cause = straggler->function != NO_INDEX;

    if (straggler->is_delayed)
        page_line(page, INK_WARNING,
                  "Straggler: rank %u on %s waited %s in MPI, the median rank %s; it had no extra "
                  "work, so it slept or lost its CPU",
                  rank->number, rank->host, figure_time(rank->times[RANK_MPI]).text,
                  figure_time(job->medians[RANK_MPI]).text);
    else
        page_line(page, INK_WARNING, "Straggler: rank %u on %s worked %s, the median rank %s%s%s",
                  rank->number, rank->host, figure_time(rank->times[RANK_WORK]).text,
                  figure_time(job->medians[RANK_WORK]).text,
                  has_cause ? "; the largest excess is in " : "",
                  has_cause ? page->model->functions.at[straggler->function].name : "");
}

static void put_verdict(const struct page *page, const struct job *job)
{
    size_t count = job->stragglers.count;
    size_t shown = shows_all(page) || count <= MOST_ROWS ? count : MOST_ROWS;
    size_t unjudged = job->ranks.count - job->judged;

    for (size_t i = 0; i < shown; i++)
        put_straggler(page, job, &job->stragglers.at[i]);
    if (shown < count)
        page_line(page, INK_WARNING, "%s more straggler%s; --limit 0 shows them",
                  figure_number(count - shown).text, text_plural(count - shown, "s"));
    if (!count && job->judged > 1)
        page_line(page, INK_PLAIN, "No straggler: no rank stands out from the median");
    if (unjudged)
        page_line(page, INK_PLAIN,
                  "%s rank%s not checked for straggling: that needs cpu samples of most of a "
                  "rank's CPU time",
                  figure_number(unjudged).text, text_plural(unjudged, "s"));
}

static void put_every_rank(const struct page *page, const struct job *job)
{
    page_line(page, INK_BOLD, "%8s%12s%12s%12s%12s  Host", "Rank", "Elapsed", "CPU time", "Work",
              "In MPI");
    VEC_EACH (rank, &job->ranks) {
        fprintf(page->out, "%8u", rank->number);
        for (size_t i = 0; i < RANK_TIMES; i++)
            fprintf(page->out, " %11s",
                    i < RANK_WORK || rank->samples ? figure_time(rank->times[i]).text : "-");
        page_line(page, INK_PLAIN, "  %s", rank->host);
    }
}

static void put_missing(const struct page *page, const struct job *job)
{
    uint32_t first = 0;

    if (job->ranks.count >= job->size || filter_has_peers(&page->model->filter) ||
        page->model->filter.pids || page->model->filter.tids || page->model->filter.comms)
        return;
    while (first < job->ranks.count && job->ranks.at[first].number == first)
        first++;

    size_t count = job->size - job->ranks.count;
    page_line(page, INK_WARNING,
              "No profile of %s rank%s, from rank %u; if other hosts have folders of their own, "
              "name them all",
              figure_number(count).text, text_plural(count, "s"), first);
}

static void put_job(const struct page *page, const struct job *job)
{
    fputc('\n', page->out);
    if (job->ranks.count == 1)
        page_line(page, INK_BOLD, "Job %s: rank %u on %s", job->name, job->ranks.at->number,
                  job->ranks.at->host);
    else
        page_line(page, INK_BOLD, "Job %s: %s ranks on %s host%s", job->name,
                  figure_number(job->ranks.count).text, figure_number(job->hosts).text,
                  text_plural(job->hosts, "s"));
    put_missing(page, job);
    if (job->ranks.count == 1)
        return;
    put_verdict(page, job);
    put_heading(page, "Per rank");
    put_time(page, job, RANK_ELAPSED, "elapsed");
    if (job->times[RANK_MPI].sum) {
        put_time(page, job, RANK_WORK, "CPU time at work");
        put_time(page, job, RANK_MPI, "CPU time in MPI, which includes waiting");
    }
    for (size_t i = 0; i < page->model->counters.count; i++)
        if (job->counters[i].count && !page->model->counters.at[i].pmu)
            put_counter(page, job, i);
    put_functions(page, job);
    if (page->options->all_threads)
        put_every_rank(page, job);
}

void page_jobs(const struct page *page)
{
    struct job_list jobs;

    jobs_find(&jobs, page->model, page->options->columns == COLUMNS_CHILDREN);

    size_t shown = shows_all(page) || jobs.count <= MOST_JOBS ? jobs.count : MOST_JOBS;
    for (size_t i = 0; i < shown; i++)
        put_job(page, &jobs.at[i]);
    if (shown < jobs.count)
        page_line(page, INK_FAINT, "%s more job%s; --limit 0 shows all, --job NAME picks one",
                  figure_number(jobs.count - shown).text, text_plural(jobs.count - shown, "s"));
    jobs_free(&jobs);
}
