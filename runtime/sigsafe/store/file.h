/* Changes the length of the profile file: by its path, or once pinned, by a kept descriptor.
 * The store's lock guards all of this. */
#ifndef PMUSHIM_STORE_FILE_H
#define PMUSHIM_STORE_FILE_H

#include "runtime/sigsafe/common.h"

/* How many pages this thread has brought in for the store, each at the price of a fault. */
extern THREAD_LOCAL uint64_t store_faults;

/* Remembers the next file, which fd has open, and gives it its first length. */
bool file_prepare(int fd, const char *path, uint64_t length);

/* Makes that the file. */
void file_switch(void);

/* Returns 0 or a negative errno. Never touches another file that has come to have the path. */
long file_set_length(uint64_t length);

void file_pin(void);
void file_after_fork(void);

/* The greatest length that raises no SIGXFSZ. */
uint64_t file_length_limit(void);

/* Maps the start of any open file, shared. Returns nullptr on failure. */
char *file_map(int fd, size_t size);

/* Gives a mapped page, still all zeros at this address, its disk blocks; or a negative errno. */
long file_back_page(void *address);

/* Makes any open regular file at least this long. */
bool file_ensure_length(int fd, uint64_t length);

#endif
