/* What `diff --fail-above` fails for. docs/diff.md states the rules. */
#ifndef PMUSHIM_REPORT_MODEL_REGRESSION_H
#define PMUSHIM_REPORT_MODEL_REGRESSION_H

#include "report/model/compare.h"

struct regression {
    const char *measure;  /* an event or a counter */
    const char *function; /* or nullptr for the whole run */
    bool time;
    struct change change;
    double own; /* the part of a function's change that is in its own code */
};

struct regressions {
    struct regression *at; /* for free() */
    size_t count, capacity;
    size_t measures; /* that were checked; with none, passing means nothing */
};

/* Finds what grew by more than percent, and beyond noise. Whole runs come first, then the
 * functions whose own code grew most. */
struct regressions regressions_find(const struct comparison *comparison, double percent);

#endif
