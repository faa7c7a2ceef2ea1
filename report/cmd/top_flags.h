/* The command line of `pmushim top`. */
#ifndef PMUSHIM_REPORT_CMD_TOP_FLAGS_H
#define PMUSHIM_REPORT_CMD_TOP_FLAGS_H

#include "report/cmd/input.h"

struct top_request {
    struct input input;
    uint32_t pid;           /* or 0 */
    uint64_t delay, window; /* nanoseconds */
    uint64_t screens;       /* to print as plain text; 0 for as long as the run lasts */
    bool plain, whole, by_total;
    bool help;
};

/* Returns a status, having said why if it is bad. */
int top_parse(struct top_request *request, int argc, char **argv);
void top_help(void);

#endif
