/* The system calls of ours that the loader does not make too, and which of them an inherited
 * seccomp filter forbids. A set of them has a bit for each. */
#ifndef PMUSHIM_RUNTIME_OUR_CALLS_H
#define PMUSHIM_RUNTIME_OUR_CALLS_H

#include <stdint.h>

/* Those that the process would be killed for. */
uint64_t our_calls_probe(void);

/* Those that the known filters forbid to this thread. */
uint64_t our_calls_forbidden(void);

void our_calls_forbid(uint64_t calls);

#endif
