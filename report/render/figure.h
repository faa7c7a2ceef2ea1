/* Numbers as people read them, and the few colours of the text formats. */
#ifndef PMUSHIM_REPORT_RENDER_FIGURE_H
#define PMUSHIM_REPORT_RENDER_FIGURE_H

#include <stdio.h>

#include "report/model/metrics.h"

/* Returned by value, so that several can stand in one printf. */
struct figure {
    char text[64];
};

struct figure figure_number(uint64_t number); /* "1,234,567" */
struct figure figure_time(uint64_t ns);       /* "2.301 s", "12.4 ms" */
struct figure figure_duration(uint64_t ns);   /* "2.3 s", "1:02:03" */
struct figure figure_short(double number);    /* "0.3", "123", "12.3k", "1.23M" */
struct figure figure_metric(const struct metric_value *value);
struct figure figure_weight(const struct sampled_event *event, uint64_t weight);
struct figure figure_count(const struct counter *counter, const struct count *count);

static inline double figure_percent(uint64_t part, uint64_t whole)
{
    return whole ? 100 * (double)part / (double)whole : 0;
}

enum ink { INK_PLAIN, INK_BOLD, INK_FAINT, INK_HOT, INK_WARM, INK_WARNING };

/* Returns the terminal's code for an ink, or "" without colour. */
const char *figure_ink(bool colour, enum ink ink);

/* The ink that perf gives such a share. */
static inline enum ink figure_share_ink(double percent)
{
    return percent >= 5 ? INK_HOT : percent >= 0.5 ? INK_WARM : INK_PLAIN;
}

/* Writes " 12.34%" in width columns, in that ink. */
void figure_put_share(FILE *out, bool colour, int width, double percent);

#endif
