/* Has the kernel copy memory that another thread may unmap meanwhile, so that nothing faults. */
#ifndef PMUSHIM_KERNEL_COPY_H
#define PMUSHIM_KERNEL_COPY_H

#include <sys/uio.h>

#include "runtime/sigsafe/common.h"

/* Returns how many bytes could be read, or a negative errno if it may not ask. */
long copy_memory(void *buffer, uintptr_t address, size_t size);

/* Copies many parts for little more than the cost of one. Returns how many bytes it copied, in
 * order; it may always decline. */
size_t copy_parts(struct iovec buffer, const struct iovec *parts, size_t count);

/* Calls a function that makes many copies. Where they need a file, that is opened only once, and
 * the function runs apart. */
void copy_within(void (*function)(void *), void *argument);

#endif
