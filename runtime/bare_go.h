/* A Go program without cgo takes every ordinary signal and the thread pointer for itself, and ends
 * without libc. It cannot be sampled, but its totals can be kept up to date. */
#ifndef PMUSHIM_RUNTIME_BARE_GO_H
#define PMUSHIM_RUNTIME_BARE_GO_H

void bare_go_follow_totals(void);

#endif
