/* The profile file: a header and chunks, written through a shared mapping. It normally costs the
 * host no descriptor, and every page has its disk blocks before anything is stored in it. */
#ifndef PMUSHIM_STORE_STORE_H
#define PMUSHIM_STORE_STORE_H

#include "include/format.h"
#include "runtime/sigsafe/store/file.h"

/* Never nullptr. While there is no file it is ordinary memory. */
extern struct format_header *store_header;

/* Makes the new, empty file at path, open as fd, the next profile. Returns false if it has no room.
 */
bool store_prepare(int fd, const char *path);

/* Starts an image's profile, in the prepared file or else with none. start, on CLOCK_REALTIME, is
 * the time that chose the file's window, so that no later window begins before it. */
void store_begin(uint64_t start, uint32_t flags);

/* The same for a later window, which began at start. Nobody may be writing to a stream. The last
 * file stays mapped until the next call, for a thread that has only just read store_header. */
void store_continue(uint64_t start, bool paused);

/* Lets go of the parent's files. */
void store_after_fork(void);

bool store_has_file(void);

/* Differs for each file that this process and its forks have written. */
uint32_t store_epoch(void);

/* Nanoseconds since the profile began. */
uint64_t store_now(void);

/* Adds a chunk of size bytes to a stream. Returns nullptr if there is no room; store_refusal says
 * why.
 */
struct format_chunk *store_add_chunk(uint32_t stream, uint32_t size);
enum drop store_refusal(void);

void store_count_drop(enum drop cause, uint64_t count);

/* Records that a pause began or ended at this time, on CLOCK_REALTIME. */
void store_note_pause(bool paused, uint64_t time);

/* Keeps the file open, before the host does what may put its path out of reach. */
void store_pin(void);

/* Makes room now, before the host forbids the calls that would make it later. */
void store_reserve(uint64_t size, bool with_blocks);

/* Records the ending and gives back the unused space. ENDING_NONE takes an ending back. */
void store_end(enum ending ending);

#endif
