/* Where a command's result goes: a file, standard output or a pager; and the progress line. */
#ifndef PMUSHIM_REPORT_CMD_OUTPUT_H
#define PMUSHIM_REPORT_CMD_OUTPUT_H

#include <stdio.h>

struct output {
    FILE *file;
    const char *path; /* nullptr for standard output */
    bool paged;
    bool terminal, colour;
    int width, height; /* 0 unless it is a terminal */
};

enum {
    OUTPUT_PAGED = 1U << 0,  /* on a terminal, through $PMUSHIM_PAGER, $PAGER or less */
    OUTPUT_BINARY = 1U << 1, /* refuse a terminal */
};

/* path is nullptr or "-" for standard output. Both return a status, having said why if it is bad.
 */
int output_open(struct output *output, const char *path, unsigned flags);
int output_close(struct output *output);

/* On a terminal, a line on stderr says what is being done, once the work has lasted a while. */
void progress_begin(const char *what);
void progress_module(const char *module, size_t index, size_t count);
void progress_end(void);

#endif
