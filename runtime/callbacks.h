/* Measures the threads that libc starts, past pthread_create, to run a callback of the host's. */
#ifndef PMUSHIM_RUNTIME_CALLBACKS_H
#define PMUSHIM_RUNTIME_CALLBACKS_H

#include <signal.h>

/* Replaces a SIGEV_THREAD function by one that adopts its thread first. The value is untouched, so
 * nothing needs freeing. Past 32 different functions, the threads go unseen. */
void callbacks_follow(struct sigevent *event);

/* Puts the host's own function back. */
void callbacks_unfollow(struct sigevent *event);

#endif
