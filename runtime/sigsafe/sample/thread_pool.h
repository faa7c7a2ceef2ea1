/* The memory of measured threads: a struct thread above its alternate stack. It is used again, and
 * so is its stream, which lets short threads share one tree of stacks. */
#ifndef PMUSHIM_SAMPLE_THREAD_POOL_H
#define PMUSHIM_SAMPLE_THREAD_POOL_H

#include "runtime/sigsafe/sample/thread.h"

/* Returns nullptr if there is no memory. Neither call needs signals blocked. */
struct thread *thread_pool_take(void);
void thread_pool_give(struct thread *thread);

/* The head of the list of all, in use or not. */
struct thread *thread_pool_all(void);

/* In the child of a fork: forgets all but one, which may be nullptr, and gives that a new stream.
 */
void thread_pool_keep_only(struct thread *thread);

#endif
