/* Keeps a model up to date with a run that is still going. Each update decodes and names only what
 * the profiles have gained. */
#ifndef PMUSHIM_REPORT_MODEL_LIVE_LIVE_H
#define PMUSHIM_REPORT_MODEL_LIVE_LIVE_H

#include "report/model/model.h"

struct live_options {
    struct filter filter;
    struct naming naming;
    uint64_t window; /* nanoseconds */
    uint64_t since;  /* under rotation, as the recording's windows were chosen */
    uint32_t root;   /* follow only this process, by its own idea of its pid, and its descendants */
};

/* Takes over the recording, and takes in all that it has. now is on any steady clock. */
struct live *live_open(struct recording *recording, const struct live_options *options,
                       uint64_t now);
void live_close(struct live *live);

/* Returns whether any process is still running. */
bool live_update(struct live *live, uint64_t now);

/* Returns the named model of the whole run, or of its latest window: then it has only the threads
 * of that time, their counts are of that time, and elapsed is its length. The model lasts until
 * the next call of any function here. Its events and functions keep their indexes for good. */
const struct model *live_model(struct live *live, bool whole);

#endif
