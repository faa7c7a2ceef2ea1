/* Cuts INI text into whole lines for inih, which keeps only 200 bytes of a line, takes every
 * indented line for a continuation, and knows neither quotes nor a lone CR. */
#ifndef PMUSHIM_CONFIG_INI_LINES_H
#define PMUSHIM_CONFIG_INI_LINES_H

#include "config/span.h"

struct ini_lines {
    struct span rest;
    int taken;    /* physical lines so far */
    int number;   /* where the last whole line began */
    char *joined; /* room for the whole text and a NUL */
};

/* Returns the next line that says something: trimmed, without comments, with its continuations and
 * a NUL. It is empty at the end. */
struct span ini_lines_next(struct ini_lines *lines);

#endif
