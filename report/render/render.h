/* The formats of `pmushim report`. A new one is a function here and a line in render.c. */
#ifndef PMUSHIM_REPORT_RENDER_RENDER_H
#define PMUSHIM_REPORT_RENDER_RENDER_H

#include <stdio.h>

#include "report/model/model.h"

enum { SORT_KEYS_MAX = 11 };

enum columns {
    COLUMNS_BOTH,     /* self and total, by self */
    COLUMNS_CHILDREN, /* total and self, by total */
    COLUMNS_SELF,
};

struct graph_style {
    bool shown;
    bool relative;     /* perf's "fractal": shares are of the parent */
    bool callee_first; /* each tree climbs from its row towards the roots */
    double threshold;  /* percent of the whole, below which a branch is left out */
};

/* What the flags ask of tables. A format takes what it has a use for. */
struct render_options {
    unsigned sort[SORT_KEYS_MAX + 1]; /* KEY_* of model/calls.h in column order, then 0 */
    unsigned keys;                    /* all of sort */
    enum columns columns;
    bool show_samples;
    bool all_threads, all_regions;
    struct graph_style graph;
    size_t limit;         /* rows, or 0 for all */
    double percent_limit; /* rows below it are left out */
    int width;            /* columns to cut names to, or 0 */
    bool colour;
    struct table *table; /* keeps the table of a text that is made twice, or is nullptr */
};

enum {
    FORMAT_INLINES = 1U << 0,   /* has inlined frames, unless the user says otherwise */
    FORMAT_LINES = 1U << 1,     /* needs files and lines */
    FORMAT_NOTES = 1U << 2,     /* shows the notes and problems, so they do not go to stderr */
    FORMAT_BINARY = 1U << 3,    /* is never written to a terminal */
    FORMAT_ONE_EVENT = 1U << 4, /* shows only model_main_event */
    FORMAT_PAGED = 1U << 5,     /* is for reading in a terminal */
};

struct output_format {
    const char *name;
    /* The model is named. Returns 0, or -1 after saying why. The caller checks out for errors. */
    int (*render)(FILE *out, const struct model *model, const struct render_options *options);
    unsigned flags; /* FORMAT_INLINES ... */
};

/* Ends with a nullptr name. The first is the default. */
extern const struct output_format output_formats[];

int render_text(FILE *out, const struct model *model, const struct render_options *options);
int render_folded(FILE *out, const struct model *model, const struct render_options *options);
int render_json(FILE *out, const struct model *model, const struct render_options *options);
int render_csv(FILE *out, const struct model *model, const struct render_options *options);
int render_html(FILE *out, const struct model *model, const struct render_options *options);
int render_pprof(FILE *out, const struct model *model, const struct render_options *options);
int render_perfetto(FILE *out, const struct model *model, const struct render_options *options);

#endif
