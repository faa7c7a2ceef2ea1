/* What each C library does in its own way; see runtime/sigsafe/libc.h. */
#ifndef PMUSHIM_RUNTIME_LIBC_H
#define PMUSHIM_RUNTIME_LIBC_H

#include <pthread.h>

#include "runtime/sigsafe/libc.h"

/* Where the kernel put argc, which the arguments and the environment follow. */
long *libc_first_stack(void);

/* For a destructor of a key: musl runs those on the stack as asynchronous cancellation left it. */
#ifdef __x86_64__
#define LIBC_MAY_MISALIGN __attribute__((force_align_arg_pointer))
#else
#define LIBC_MAY_MISALIGN
#endif

/* The end of this thread's stack, given the frame of what its start routine has called. */
uintptr_t libc_stack_top(const void *frame);

/* Has a function called by exit, after every destructor, and by quick_exit. Call it once, from the
 * shim's constructor. */
void libc_at_exit(void (*function)(void));

/* pthread_atfork, past our hooks. `library` is the __dso_handle of the handlers' owner, or nullptr.
 */
int libc_at_fork(void (*prepare)(void), void (*parent)(void), void (*child)(void), void *library);

/* The shim starts and ends a thread on that thread's stack. glibc allows none smaller than this. */
enum { LIBC_LEAST_STACK = 16 << 10 };

/* The attributes; or, where musl would make a smaller stack, a copy in `room` that asks for more.
 */
const pthread_attr_t *libc_widen_stack(const pthread_attr_t *attributes, pthread_attr_t *room);

/* Whether threads with these attributes start with a signal mask of their own. */
bool libc_sets_thread_mask(const pthread_attr_t *attributes);

/* Returns function(argument), and calls clean_up(state) also if the thread is cancelled in it. */
int libc_call_guarded(int (*function)(const char *), const char *argument, void (*clean_up)(void *),
                      void *state);

#endif
