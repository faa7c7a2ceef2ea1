/* Finds the folders that hold runs, and which of them are parts of one run. */
#ifndef PMUSHIM_REPORT_READER_RUNS_H
#define PMUSHIM_REPORT_READER_RUNS_H

#include <stdint.h>

#include "report/reader/folder.h"
#include "report/util/map.h"

/* One folder: a run, or a part of one. */
struct run {
    char *folder, *name;
    uint64_t start;
    const char *path;     /* that the user named */
    struct run *namesake; /* the next folder of its name, or nullptr */
    bool stray;           /* all of it is in a fallback folder */
    unsigned age;         /* the mark that it was given, or 0 */
};

struct run_list {
    struct run *at; /* newest first */
    size_t count, capacity;
    struct pool names;
    VEC(struct run *) firsts;   /* for each of the names, its newest folder; newest first */
    struct path_list fallbacks; /* every user's */
};

/* Each path is an output folder or a run's own, and must outlast the list. */
void runs_open(struct run_list *runs, const struct path_list *paths);
void runs_close(struct run_list *runs);

const struct run *runs_find(const struct run_list *runs, const char *name);
const struct run *runs_newest_unmarked(const struct run_list *runs);

/* Marks all parts of a run: the folders of its name, and those of the jobs that it claims. Returns
 * the name, which for a part that is claimed is that of the whole. */
const char *runs_mark_whole(struct run_list *runs, const char *name, unsigned age);

/* Lists the folders in which a run's processes may have written instead of in its own; a stray
 * run's own is one of them. If there is any, returns the output folder that the profiles in them
 * must have been meant for, for free(); else nullptr. */
char *runs_list_stand_ins(const struct run_list *runs, const struct run *run,
                          struct path_list *folders);
bool run_was_meant_for(const char *run, const char *output);

#endif
