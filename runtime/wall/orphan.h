/* The host's last thread may end behind libc's back, or be killed by its own seccomp filter.
 * Threads of ours must not then keep the process alive. */
#ifndef PMUSHIM_WALL_ORPHAN_H
#define PMUSHIM_WALL_ORPHAN_H

/* If only so many threads of ours are left, ends the process in the way that its main thread ended.
 */
void orphan_end_if_alone(unsigned helpers);

#endif
