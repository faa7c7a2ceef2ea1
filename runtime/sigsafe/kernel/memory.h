/* Memory of our own, within a share of the host's address-space limit; and tests of the host's. */
#ifndef PMUSHIM_KERNEL_MEMORY_H
#define PMUSHIM_KERNEL_MEMORY_H

#include "runtime/sigsafe/common.h"

/* No page is smaller than this, so what holds for one byte of such a block holds for all. */
enum { MEMORY_BLOCK = 4096 };

extern size_t memory_page_size;

/* Whether the host has a limit on address space or data, so that size matters even unused. */
bool memory_is_limited(void);

/* Counts size against our share. Returns false if it does not fit. */
bool memory_claim(size_t size);
void memory_release(size_t size);

/* Claims and maps zeroed private memory, which is never given back. Returns nullptr on failure. */
void *memory_map(size_t size);

/* Asks the kernel whether an address can be read. Says no if it may not ask. For memory that
 * another thread may unmap the next moment, see copy.h. */
bool memory_probe(uintptr_t address);

/* The same for a few bytes, up to MEMORY_BLOCK. */
bool memory_probe_bytes(uintptr_t address, size_t size);

/* Whether the kernel says that a pointer which the host meant for it is a bad one. */
bool memory_is_bad(const void *pointer, size_t size);

#endif
