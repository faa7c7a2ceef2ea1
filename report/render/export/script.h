/* Every sample with its stack, in the text form of `perf script`. */
#ifndef PMUSHIM_REPORT_RENDER_EXPORT_SCRIPT_H
#define PMUSHIM_REPORT_RENDER_EXPORT_SCRIPT_H

#include <stdio.h>

#include "report/model/model.h"

enum {
    SCRIPT_COMM = 1U << 0,
    SCRIPT_PID = 1U << 1,
    SCRIPT_TID = 1U << 2,
    SCRIPT_TIME = 1U << 3,
    SCRIPT_PERIOD = 1U << 4,
    SCRIPT_EVENT = 1U << 5,
    SCRIPT_IP = 1U << 6,
    SCRIPT_SYM = 1U << 7,
    SCRIPT_SYMOFF = 1U << 8,
    SCRIPT_DSO = 1U << 9,
    SCRIPT_SRCLINE = 1U << 10,
    SCRIPT_DEFAULT = (2 * SCRIPT_DSO - 1) & ~SCRIPT_PID,
};

struct script_style {
    unsigned fields; /* SCRIPT_* */
    bool leaf_only;  /* one line for each sample */
};

void render_script(FILE *out, const struct model *model, const struct script_style *style);

#endif
