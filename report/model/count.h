/* The value of a counter for a thread, a process or the run. Needs no names. */
#ifndef PMUSHIM_REPORT_MODEL_COUNT_H
#define PMUSHIM_REPORT_MODEL_COUNT_H

#include "report/model/model.h"

/* All zeroes is an empty sum. */
struct count {
    bool counted;              /* else value means nothing, and cause says why */
    bool narrowed;             /* user mode only, for lack of privilege: show the name with ":u" */
    uint32_t cause;            /* why it was not counted, or why the missing threads were not */
    uint32_t missing;          /* threads that a sum leaves out */
    uint64_t value;            /* scaled up for multiplexing, but not by the counter's scale */
    uint64_t enabled, running; /* nanoseconds; both 0 unless it came from perf */
};

/* counter points into the model's counters. A machine-wide one has a value only for a thread of
 * THREAD_KIND_MACHINE, and for sums. thread may be a copy, such as a snapshot. */
struct count count_thread(const struct model *model, const struct counter *counter,
                          const struct thread *thread);
struct count count_process(const struct model *model, const struct counter *counter,
                           const struct process *process);
struct count count_total(const struct model *model, const struct counter *counter);

/* Adds a thread to a sum of the caller's choosing. */
void count_add_thread(struct count *sum, const struct model *model, const struct counter *counter,
                      const struct thread *thread);

/* The same for a copy of a thread that holds part of its totals, and perhaps none of its usage. */
void count_add_part(struct count *sum, const struct model *model, const struct counter *counter,
                    const struct thread *part, bool has_usage);

/* The share of its time that it had a hardware counter, from 0 to 1. */
double count_running_share(const struct count *count);

/* Why it was not counted, or why threads are missing from it. */
const char *count_reason(const struct counter *counter, const struct count *count);

/* Writes "cycles", "cycles:u" or, for a part, "cpu_atom/cycles/", and returns text. */
enum { COUNT_LABEL_SIZE = 384 };
const char *count_label(const struct counter *counter, const struct count *count,
                        char text[COUNT_LABEL_SIZE]);

#endif
