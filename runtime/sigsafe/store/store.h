/* The profile file: a header and chunks, written through a shared mapping. It normally costs the
 * host no descriptor, and every page has its disk blocks before anything is stored in it. */
#ifndef PMUSHIM_STORE_STORE_H
#define PMUSHIM_STORE_STORE_H

#include "include/format.h"
#include "runtime/sigsafe/common.h"

/* Never NULL. While there is no file it is ordinary memory. */
extern struct format_header *store_header;

/* How many pages this thread has brought in for the store, each at the price of a fault. */
extern THREAD_LOCAL uint64_t store_faults;

/* Joins the run's ledger, open as fd, which holds all its processes to max_size together. */
bool store_join_ledger(int fd, uint64_t max_size);

/* Whether the run has used up its size, so that a new process gets no file. */
bool store_is_capped(void);

/* Lets go of any earlier file, as the child of a fork must, and starts with none. */
void store_reset(void);

/* Makes the new, empty file at path, open as fd, the profile. Returns false if it has no room. */
bool store_create(int fd, const char *path);

bool store_has_file(void);

/* Differs for each file that this process and its forks have written. */
uint32_t store_epoch(void);

/* Nanoseconds since the profile began. */
uint64_t store_now(void);

/* Adds a chunk of size bytes to a stream. Returns NULL if there is no room; store_refusal says why.
 */
struct format_chunk *store_add_chunk(uint32_t stream, uint32_t size);
enum drop store_refusal(void);

void store_count_drop(enum drop cause, uint64_t count);

/* Keeps the file open, before the host does what may put its path out of reach. */
void store_pin(void);

/* Makes room now, before the host forbids the calls that would make it later. */
void store_reserve(uint64_t size, bool with_blocks);

/* Records the ending and gives back the unused space. ENDING_NONE takes an ending back. */
void store_end(enum ending ending);

#endif
