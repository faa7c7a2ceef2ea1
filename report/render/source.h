/* The text of source files, each read once. */
#ifndef PMUSHIM_REPORT_RENDER_SOURCE_H
#define PMUSHIM_REPORT_RENDER_SOURCE_H

#include "report/util/map.h"

struct source_file {
    char *text;              /* nullptr if it was not found */
    VEC(const char *) lines; /* without their indents and endings */
    int64_t changed;         /* in seconds */
};

/* Set the folders, which may be nullptr, and zero the rest. */
struct sources {
    const char *symfs;  /* a root to look under first */
    const char *folder; /* where the tree is now, if it has moved */
    struct pool paths;
    VEC(struct source_file) files;
};

/* The result lasts until the next call. */
const struct source_file *sources_file(struct sources *sources, const char *path);
void sources_free(struct sources *sources);

#endif
