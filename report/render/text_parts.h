/* The parts of the text report. */
#ifndef PMUSHIM_REPORT_RENDER_TEXT_PARTS_H
#define PMUSHIM_REPORT_RENDER_TEXT_PARTS_H

#include "report/model/graph.h"
#include "report/render/figure.h"
#include "report/render/render.h"
#include "report/util/text.h"

struct page {
    FILE *out;
    const struct model *model;
    const struct render_options *options;
};

static inline void page_ink(const struct page *page, enum ink ink)
{
    fputs(figure_ink(page->options->colour, ink), page->out);
}

/* Writes one line of plain text. */
[[gnu::format(printf, 3, 4)]] void page_line(const struct page *page, enum ink ink,
                                             const char *format, ...);

/* Writes a function's name, to end a line of which indent columns are taken. */
void page_function(const struct page *page, const struct function *function, int indent);

void page_head(const struct page *page); /* the title, problems and unfinished processes */
void page_foot(const struct page *page); /* coverage and notes */
void page_counters(const struct page *page);
void page_regions(const struct page *page);
void page_hosts(const struct page *page);
void page_jobs(const struct page *page);
void page_counter_remarks(const struct page *page); /* only what is said below that table */
void page_table(const struct page *page);
void page_graph(const struct page *page, struct graph *graph, const struct row *row);

#endif
