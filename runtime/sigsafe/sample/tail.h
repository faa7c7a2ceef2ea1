/* The CPU time that a thread uses after its last sample, or without ever taking one. */
#ifndef PMUSHIM_SAMPLE_TAIL_H
#define PMUSHIM_SAMPLE_TAIL_H

#include "runtime/sigsafe/sample/thread.h"

/* For a thread that has ended and has its final totals: the weight that its last stack is owed. */
uint64_t tail_settle(const struct thread *thread);

void tail_after_fork(void);

#endif
