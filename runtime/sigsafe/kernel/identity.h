/* Tells the process that we measure from a child that still runs in its memory, or on a copy. */
#ifndef PMUSHIM_KERNEL_IDENTITY_H
#define PMUSHIM_KERNEL_IDENTITY_H

/* Makes the calling process the measured one, and returns its pid. */
int identity_adopt(void);

int identity_pid(void);

/* 0 in the measured process. In a child of vfork, which must change none of our state, its pid. */
int identity_of_borrower(void);

#endif
