/* Takes a sample: drains the thread's rings, unwinds its stack once, and stores what it finds. */
#ifndef PMUSHIM_SAMPLE_HANDLER_H
#define PMUSHIM_SAMPLE_HANDLER_H

#include "runtime/sigsafe/sample/thread.h"
#include "runtime/sigsafe/signals/claim.h"

extern const struct signal_client sample_handler;

/* Gives a thread's last moments to its last stack. Call it with the thread's lock, after its final
 * totals. */
void sample_thread_end(struct thread *thread);

#endif
