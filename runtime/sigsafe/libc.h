/* How the C libraries differ. One build of the shim runs under every glibc from 2.17 on and under
 * musl, so it asks at run time, and links against nothing that one of them lacks. runtime/libc.h
 * has the part that no signal handler needs. */
#ifndef PMUSHIM_SIGSAFE_LIBC_H
#define PMUSHIM_SIGSAFE_LIBC_H

#include <link.h>

#include "runtime/sigsafe/common.h"

/* These work at any time, also before libc has started. */
bool libc_is_musl(void);

/* The signal by which libc cancels threads. libc's handler ignores one that it did not send. */
int libc_cancel_signal(void);

/* The record that the loader keeps for debuggers; its list starts with the program. */
const struct r_debug *libc_loader(void);

/* Says no where it cannot tell. */
bool libc_is_single_threaded(void);

#endif
