/* What differs between processors. Registers go by their DWARF numbers. */
#ifndef PMUSHIM_ARCH_H
#define PMUSHIM_ARCH_H

#include <errno.h>
#include <linux/audit.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <ucontext.h>

#if defined(__x86_64__)
#include "runtime/sigsafe/arch/x86_64.h"
#elif defined(__aarch64__)
#include "runtime/sigsafe/arch/aarch64.h"
#else
#error "pmushim runs on x86-64 and aarch64"
#endif

/* Calls function(argument) on the stack that ends at top. Unwinders can step across the switch. */
void arch_call_on_stack(void *argument, void (*function)(void *), uintptr_t top);

/* Calls function(argument) in a thread made with these clone flags, which include
 * CLONE_CHILD_CLEARTID, on the rest of the caller's stack. Returns once that thread has ended, with
 * the times that it slept meanwhile; or a negative errno. Signals must be blocked. */
long arch_call_in_thread(void *argument, void (*function)(void *), unsigned long flags);

/* Enters a signal handler as the kernel does, on a frame that is already in place at sp. The
 * handler returns through the frame; where a call pushes nothing, by way of trampoline. */
[[noreturn]] void arch_enter_handler(int signal, void *info, void *context, void *handler,
                                     uintptr_t sp, void *trampoline);

#endif
