/* Figures derived from counts: the built-in ones, and the user's formulas. */
#ifndef PMUSHIM_CONFIG_METRIC_H
#define PMUSHIM_CONFIG_METRIC_H

#include "config/span.h"

struct metric {
    struct span names;      /* "name|alias" */
    struct span expression; /* see expression.h; times are nanoseconds */
    struct span label;      /* what follows the value: "insn per cycle"; a formula's is its name */
    bool own;               /* one of the user's formulas */
};

/* Start with formulas set to "NAME=EXPRESSION;...", or to an empty span. */
struct metric_walk {
    struct span formulas;
    size_t built_in;
};

/* Gives the user's formulas, then the built-in metrics. */
bool metric_next(struct metric_walk *walk, struct metric *metric);

/* Do two names, without their modifiers, mean one event? */
bool event_names_agree(struct span a, struct span b);

/* One event's scaled total, named as it is shown ("cycles:u"), or NAN if it was not counted. Add
 * duration_time, the elapsed nanoseconds, to have the metrics that need it. */
struct metric_count {
    const char *name;
    double value;
};

struct metric_value {
    struct metric metric;
    double value;
    size_t beside;     /* the count that the expression names first */
    struct span modes; /* that count's modifiers, such as "u", which all the others share */
};

/* Works out every metric that the counts allow, and returns how many it wrote. */
size_t metrics_compute(const char *formulas, const struct metric_count *counts, size_t count,
                       struct metric_value *values, size_t room);

#endif
