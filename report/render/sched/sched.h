/* The views of `pmushim sched`. Rows are shown in the schedule's order, up to the page's limit. */
#ifndef PMUSHIM_REPORT_RENDER_SCHED_SCHED_H
#define PMUSHIM_REPORT_RENDER_SCHED_SCHED_H

#include "report/model/schedule.h"
#include "report/render/text_parts.h"

extern const struct column_style {
    const char *title;
    const char *key;  /* for --sort */
    const char *json; /* ends in _ns, for a time */
    bool is_time;
} sched_columns[SCHEDULE_COLUMNS];

void sched_put_table(const struct page *page, const struct schedule *schedule);
void sched_put_waits(const struct page *page, const struct schedule *schedule);
void sched_put_map(const struct page *page, const struct schedule *schedule);
void sched_put_history(const struct page *page, const struct schedule *schedule);
void sched_put_json(const struct page *page, const struct schedule *schedule);

/* Why there are no switches to show. */
const char *sched_why_no_switches(const struct schedule *schedule);

static inline size_t sched_rows_shown(const struct page *page, const struct schedule *schedule)
{
    size_t limit = page->options->limit;

    return limit && limit < schedule->rows.count ? limit : schedule->rows.count;
}

#endif
