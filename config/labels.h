/* The labels that a user gives a process: KEY=VALUE, with commas between them. */
#ifndef PMUSHIM_CONFIG_LABELS_H
#define PMUSHIM_CONFIG_LABELS_H

#include "config/span.h"

enum { LABELS_MOST = 32 };

struct label {
    struct span key, value; /* trimmed; value.at is nullptr if there was no "=" */
};

/* Removes the next label from a list. Returns false at its end. */
bool labels_next(struct span *list, struct label *label);

/* Returns what is wrong with a list, as the end of a sentence about it, or nullptr. */
const char *labels_check(struct span list);

#endif
