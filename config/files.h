/* Small files and folders, read with neither stdio nor the heap. */
#ifndef PMUSHIM_CONFIG_FILES_H
#define PMUSHIM_CONFIG_FILES_H

#include "config/span.h"

/* Opens a folder below another, or below AT_FDCWD. Returns a descriptor or a negative errno. */
int folder_open(int parent, const char *path);

/* Closes what folder_open returned, even a failure. */
void folder_close(int folder);

/* Reads a whole file and ends it with a NUL. Returns its size, -EFBIG or another negative errno. */
long file_load(int folder, const char *path, char *buffer, size_t size);

/* Returns a file's trimmed text, which lies in buffer; it is empty on failure. */
struct span file_text(int folder, const char *path, char *buffer, size_t size);

bool file_integer(int folder, const char *path, uint64_t *value);

/* Start with only folder set. One walk at a time may use a descriptor. */
struct folder_walk {
    int folder;
    size_t at, end;
    alignas(8) char entries[512];
};

/* Returns the next name that does not start with a dot, or nullptr. */
const char *folder_next(struct folder_walk *walk);

/* Finds an entry whatever its letter case, and copies its true name. */
bool folder_find(int folder, struct span name, char *found, size_t size);

#endif
