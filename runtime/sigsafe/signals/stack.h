/* A measured thread's alternate signal stack is always ours, so that a sample needs no room on any
 * stack of the host's. The host's own is remembered, shown to it, and used for its handlers. */
#ifndef PMUSHIM_SIGNALS_STACK_H
#define PMUSHIM_SIGNALS_STACK_H

#include <signal.h>

#include "runtime/sigsafe/common.h"

struct signal_stacks {
    struct range ours;
    struct range ordinary; /* the thread's own stack */
    stack_t host;
};

/* This thread's, or nullptr if ours is not installed. */
extern THREAD_LOCAL struct signal_stacks *signal_stacks;

bool signal_stack_install(struct signal_stacks *stacks);

/* Puts the host's back. Returns false if the kernel may still use ours. */
bool signal_stack_remove(void);

/* sigaltstack, for a thread on which ours is installed. Returns 0 or a negative errno. */
long signal_stack_change(const stack_t *stack, stack_t *old);

/* Whether this address is on the host's alternate stack. */
bool signal_stack_is_hosts(uintptr_t address);

/* Whether this address is in the live part of the thread's own stack, and so is surely valid. */
bool signal_stack_is_ordinary(const void *address);

/* The free stack on which the kernel would have run a handler of the host's, given the interrupted
 * sp; empty if the handler is better left where it is. */
struct range signal_stack_for_handler(uintptr_t sp, bool wants_alternate);

/* SS_AUTODISARM: takes the host's stack away as a handler starts, and returns what to put back. */
stack_t signal_stack_disarm(void);
void signal_stack_rearm(const stack_t *stack);

#endif
