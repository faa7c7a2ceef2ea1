/* The command line of `pmushim report`. */
#ifndef PMUSHIM_REPORT_CMD_REPORT_FLAGS_H
#define PMUSHIM_REPORT_CMD_REPORT_FLAGS_H

#include "report/cmd/input.h"
#include "report/render/render.h"

struct report_request {
    struct input input;
    const struct output_format *format;
    const char *path;
    struct render_options options;
    bool summary; /* no flag asks for detail, so the text should fit one screen */
    bool no_pager;
    bool tui;
    bool help;
};

/* Returns a status, having said why if it is bad. */
int report_parse(struct report_request *request, int argc, char **argv);
void report_help(void);

#endif
