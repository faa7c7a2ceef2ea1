/* Keeps the totals in the profile up to date, so that they are there however the process ends. */
#ifndef PMUSHIM_SAMPLE_TOTALS_H
#define PMUSHIM_SAMPLE_TOTALS_H

#include "runtime/sigsafe/sample/thread.h"

/* How the shim's counters reach the kernel. */
extern const struct counter_io totals_counter_io;

/* Sets what the process had used before this image began. */
void totals_set_process_base(const struct format_usage *before);
struct format_usage totals_process_base(void);

/* Updates the calling thread's record, under its lock. Returns its CPU clock, or 0 if that cannot
 * be read. */
uint64_t totals_update_own(struct thread *thread, bool final);

/* The same for another thread, under the census's lock, in two steps: the first opens files, and
 * only the second needs the thread's lock. */
void totals_read_other(struct thread *thread, bool final);
void totals_update_other(struct thread *thread, bool final);

/* For counters that were just opened, with these cells; and to bring their cells up to date. */
void totals_begin_cells(struct cell_base *base, const struct format_cell *cells);
void totals_update_cells(const struct counter_set *set, struct cell_base *base,
                         struct format_cell *cells);

/* For a new window, whose totals count from the last update. A thread's are left in its spare. */

void totals_restart_thread(struct thread *thread);
void totals_restart_process(void);

/* Reads the process's totals, and then marks the time. A reader of intervals waits for the mark. */
void totals_update_process(void);
void totals_read_process(void);
void totals_mark_updated(void);

/* For a thread of ours: takes what it has used since the last call out of the process's totals. */
void totals_disown_this_thread(struct format_usage *disowned);

/* From the handler: does whichever of the above is due. Returns as totals_update_own, or 0. */
uint64_t totals_update_if_due(struct thread *thread, uint64_t now);

/* Takes page faults that were ours out of the calling thread's counts and the process's. */
void totals_disown_faults(struct thread *thread, uint64_t faults);

#endif
