/* What stat_print.c hands to each of stat's layouts. */
#ifndef PMUSHIM_REPORT_RENDER_STAT_FORMATS_H
#define PMUSHIM_REPORT_RENDER_STAT_FORMATS_H

#include "report/render/stat_sheet.h"

/* One line of output: a count with perhaps a metric, or a further metric alone. */
struct stat_row {
    const struct stat_sheet *sheet;
    const struct stat_style *style;
    const struct stat_line *line;
    bool metric_only;
    double value;      /* in the unit */
    const char *unit;  /* or "" */
    int decimals;      /* that the value deserves */
    double percent;    /* of its time that it was running */
    uint64_t runtime;  /* nanoseconds that it was running */
    const char *label; /* of the metric, or nullptr */
    double metric;
};

struct stat_format {
    void (*begin)(const struct stat_sheet *sheet, const struct stat_style *style);
    void (*row)(const struct stat_row *row);
    void (*end)(const struct stat_sheet *sheet, const struct stat_style *style);
    void (*region)(const struct stat_line *first, const struct stat_style *style);
};

/* All but row may be nullptr. */
extern const struct stat_format stat_text, stat_csv, stat_json;

#endif
