/* Finds runs and their files, in an output folder and in the folders that stand in for it. */
#ifndef PMUSHIM_REPORT_READER_FOLDER_H
#define PMUSHIM_REPORT_READER_FOLDER_H

#include "report/util/memory.h"

/* Its strings are its own. */
struct path_list {
    char **at;
    size_t count, capacity;
};

/* Adds the paths of folder's entries that match pattern, stopping at limit of them. */
void folder_list(struct path_list *list, const char *folder, const char *pattern, size_t limit);

/* Adds the stand-in folders, $TMPDIR/pmushim-UID, of this user or of every user. */
void folder_list_fallbacks(struct path_list *list, bool every_user);

/* Says whether two paths name one folder, which need not exist. */
bool folder_same(const char *one, const char *other);

void path_list_free(struct path_list *list);

#endif
