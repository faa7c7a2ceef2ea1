/* Finds the known name that a misspelt one most likely stands for. */
#ifndef PMUSHIM_CONFIG_SUGGEST_H
#define PMUSHIM_CONFIG_SUGGEST_H

#include "config/span.h"

enum { SUGGEST_MAX = 80 };

/* Start with only typed set. */
struct suggestion {
    struct span typed;
    size_t distance;
    char phrase[SUGGEST_MAX + 24]; /* empty, or ` (did you mean "NAME"?)` */
};

void suggestion_offer(struct suggestion *suggestion, struct span known);

/* Offers each of "a|b|c". */
void suggestion_offer_each(struct suggestion *suggestion, const char *names);

#endif
