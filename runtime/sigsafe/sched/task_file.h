/* The files under /proc/self/task/TID in which the kernel tells of one thread. */
#ifndef PMUSHIM_SCHED_TASK_FILE_H
#define PMUSHIM_SCHED_TASK_FILE_H

#include "runtime/sigsafe/common.h"

enum task_file { TASK_SYSCALL, TASK_SCHEDSTAT, TASK_STAT, TASK_SCHED };
enum { TASK_LASTING_FILES = TASK_STAT }; /* those before this may be held open */

struct task {
    int number;                   /* in /proc, which may be that of another pid namespace */
    int kept[TASK_LASTING_FILES]; /* 1 + the handle of a kept descriptor, or 0 */
};

/* For the calling thread. Only with care is it told from a /proc of another namespace. */
void task_begin(struct task *task, int tid, bool with_care);

/* Keeps the lasting files open, before the host puts them out of reach; and lets them go. */
void task_keep(struct task *task);
void task_release(struct task *task);

/* Reads the start of a file as a string. held is nullptr, or for a caller with a table of its own,
 * a place for 1 + the descriptor, which is then left open. Returns false on failure. */
bool task_read(const struct task *task, enum task_file file, int *held, char *text, size_t size);

/* What the scheduler has counted for a thread since it was made. */
struct task_times {
    uint64_t delay; /* in the run queue; a wait is counted once it is over */
    uint64_t turns; /* on a CPU */
};

/* Returns false if they cannot be read, or if this kernel does not keep them. */
bool task_read_times(const struct task *task, int *held, struct task_times *times);

#endif
