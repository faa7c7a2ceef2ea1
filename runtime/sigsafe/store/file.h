/* Changes the length of the profile file: by its path, or once pinned, by a kept descriptor.
 * The store's lock guards all of this. */
#ifndef PMUSHIM_STORE_FILE_H
#define PMUSHIM_STORE_FILE_H

#include "runtime/sigsafe/common.h"

/* Remembers the file, which fd has open, and gives it its first length. */
bool file_adopt(int fd, const char *path, uint64_t length);

/* Returns 0 or a negative errno. Never touches another file that has come to have the path. */
long file_set_length(uint64_t length);

void file_pin(void);

/* The greatest length that raises no SIGXFSZ. */
uint64_t file_length_limit(void);

/* Makes any open regular file at least this long. */
bool file_ensure_length(int fd, uint64_t length);

#endif
