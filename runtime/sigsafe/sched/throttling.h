/* Reads how the CPU limit of the process's cgroup, v1 or v2, has held it back. */
#ifndef PMUSHIM_SCHED_THROTTLING_H
#define PMUSHIM_SCHED_THROTTLING_H

#include "runtime/sigsafe/sample/thread.h"

/* For each image and each child of a fork. */
void throttling_begin(void);

/* Adds a reading to the calling thread's stream, under its lock, if one is due. at_edge: the
 * process begins or ends. Unless the user asked, a short process is never read. */
void throttling_store(struct thread *thread, uint64_t now, bool at_edge);

#endif
