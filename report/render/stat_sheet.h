/* What `pmushim stat` prints: a line for each counter, of the run or of each thread, and of
 * each region. */
#ifndef PMUSHIM_REPORT_RENDER_STAT_SHEET_H
#define PMUSHIM_REPORT_RENDER_STAT_SHEET_H

#include <stdio.h>

#include "report/model/count.h"

/* The mean of a figure over repeated runs. All zeroes is an empty one. */
struct mean {
    size_t runs;
    double value, squares; /* of the deviations from it */
};

void mean_add(struct mean *mean, double value);

/* Its standard error, as a percentage of it. */
double mean_spread(const struct mean *mean);

struct stat_line {
    const char *thread; /* "name-tid", or nullptr */
    const char *region; /* its path, or nullptr */
    const char *label, *unit;
    const char *reason; /* why it was not counted, or why threads are missing from it */
    uint16_t flags;     /* EVENT_* */
    bool is_part, hidden;
    uint32_t missing;
    struct mean value;         /* in the unit, or nanoseconds; not counted if it has no runs */
    uint64_t enabled, running; /* summed over the runs */
    struct count before;       /* the total at the last interval */
};

/* Zero it, and set the first three members. */
struct stat_sheet {
    bool per_thread;
    size_t most_regions; /* if a run has more, none is shown */
    bool intervals;      /* each reading replaces the last, and shows what was added since */
    VEC(struct stat_line) lines;
    struct mean elapsed, user, system; /* nanoseconds */
    uint64_t clock;                    /* the elapsed time at the last reading */
    size_t regions_left_out;
    struct pool keys, texts;
};

/* Takes in one run, or one reading of a live one. */
void stat_sheet_add(struct stat_sheet *sheet, const struct model *model, uint64_t elapsed);
void stat_sheet_free(struct stat_sheet *sheet);

struct stat_style {
    FILE *out;
    const char *title;     /* what was counted */
    const char *separator; /* for CSV, or nullptr */
    bool json;
    const char *formulas, *metrics; /* as in the settings */
};

/* In perf stat's layouts. With intervals, first and last tell which reading this is. */
void stat_sheet_print(const struct stat_sheet *sheet, const struct stat_style *style, bool first,
                      bool last);

#endif
