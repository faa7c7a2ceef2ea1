/* The descriptors that the shim holds, by handle. A kept one lies out of the host's way, moves when
 * the host wants its number, and is checked before each use in case it went behind libc's back. */
#ifndef PMUSHIM_KERNEL_DESCRIPTOR_H
#define PMUSHIM_KERNEL_DESCRIPTOR_H

#include "runtime/sigsafe/kernel/sys.h"

/* Makes the call that opens a descriptor for brief use, and returns it or a negative errno. Until
 * it is closed or kept, a host that closes or replaces it waits. Signals must be blocked. */
int descriptor_open(const struct sys_request *request);
void descriptor_close(int fd);

/* Turns a briefly opened descriptor into a handle, or closes it and returns -EMFILE. */
int descriptor_keep(int fd);
void descriptor_release(int handle);

/* Returns a handle's descriptor, which stays put until descriptor_done; or -EBADF if it is lost. */
int descriptor_use(int handle);
void descriptor_done(void);

/* Reads a perf event with no lock and no signals blocked. -EBADF if it may have been lost. */
long descriptor_read_event(int handle, void *buffer, size_t size);

bool descriptor_any_kept(void);

/* Gives a thread of ours a table of its own, if the kernel can, with only those that are kept now.
 */
void descriptor_leave_table(void);

/* Reads the start of a file as a string. Returns false, with an empty string, on failure. */
bool descriptor_read_file(const char *path, char *buffer, size_t size);

/* For the hooks: the lowest descriptor of ours from first to last, or -1. */
int descriptor_find(unsigned first, unsigned last);

/* For the hooks: frees a number that the host is about to take, if it is ours. */
void descriptor_vacate(int fd);

/* For the hooks, around closing descriptor 0, 1 or 2. A redirection goes on to open a file and
 * counts on getting that number, so for a moment descriptor_open on other threads waits. */
void descriptor_closing_standard(void);
void descriptor_closed_standard(void);
bool descriptor_open_would_wait(void);

/* Waits for the descriptors that other threads have open for brief use. */
void descriptor_await_brief(void);

/* In the child of a fork: closes what belongs to the parent. */
void descriptor_after_fork(void);

#endif
