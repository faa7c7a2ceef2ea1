/* Arithmetic over event counts: numbers, names, + - * / and brackets. A name may hold dashes, so a
 * minus needs a space before it; any other spec goes in braces, as in {cpu/event=0x3c/}. */
#ifndef PMUSHIM_CONFIG_EXPRESSION_H
#define PMUSHIM_CONFIG_EXPRESSION_H

#include "config/span.h"

/* Is asked for each name in turn. Returns its count, or NAN. */
struct expression_names {
    double (*value)(void *context, struct span name);
    void *context;
};

/* Returns false if the text is no expression, and then leaves in it the part that was not read.
 * The value is not finite where a count is missing or a divisor is 0. */
bool expression_evaluate(struct span *text, const struct expression_names *names, double *value);

#endif
