/* The formats of `pmushim diff`. */
#ifndef PMUSHIM_REPORT_RENDER_DIFF_H
#define PMUSHIM_REPORT_RENDER_DIFF_H

#include <jansson.h>

#include "report/model/regression.h"
#include "report/render/figure.h"
#include "report/render/render.h"

struct diff_page {
    const struct comparison *comparison;
    const struct regressions *regressions; /* nullptr without --fail-above */
    struct render_options options;         /* columns, limit, width and colour */
};

void render_diff_text(FILE *out, const struct diff_page *page);
void render_diff_json(FILE *out, const struct diff_page *page);
void render_diff_html(FILE *out, const struct diff_page *page);

json_t *diff_counters_json(const struct comparison *comparison);

struct diff_row {
    uint32_t function;
    struct change change;
};

struct diff_rows {
    struct diff_row *at; /* for free() */
    size_t count, capacity;
};

/* The functions that have any weight: real changes first, and the largest of them first. */
struct diff_rows diff_rows_of(const struct comparison *comparison, size_t event, bool total);

struct figure diff_amount(bool time, uint64_t value);
struct figure diff_percent(const struct change *change); /* "+12.3%", "new" or "gone" */

/* "app, run NAME", for free(). */
char *diff_title(const struct model *model);

#endif
