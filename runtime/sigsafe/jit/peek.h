/* Reads a runtime's objects at addresses that may be wrong, or that other threads may be freeing.
 * Only the kernel touches them. */
#ifndef PMUSHIM_JIT_PEEK_H
#define PMUSHIM_JIT_PEEK_H

#include "runtime/sigsafe/common.h"

/* The copies that one look has made. With nullptr instead, each read is a system call. */
struct peek;

/* Calls look. Looks that have the same topic, such as one thread's stack, are expected to read much
 * the same memory, though each reads it afresh. */
void peek_run(uintptr_t topic, void (*look)(struct peek *peek, void *argument), void *argument);

bool peek_bytes(struct peek *peek, uintptr_t address, void *buffer, size_t size);

/* Returns 0 if it cannot be read. */
uintptr_t peek_word(struct peek *peek, uintptr_t address);

#endif
