/* Code with no unwind table, which keeps a pointer of the caller's in the frame pointer. */
#ifndef PMUSHIM_HOSTS_NO_TABLE_H
#define PMUSHIM_HOSTS_NO_TABLE_H

#include "host.h"

void run_with_frame_pointer(long rounds, void *pointer);

__asm__(".pushsection .text; run_with_frame_pointer:"
#if defined(__x86_64__)
        "push %rbp; mov %rsi, %rbp; 1: dec %rdi; jnz 1b; pop %rbp; ret;"
#else
        "mov x9, x29; mov x29, x1; 1: subs x0, x0, 1; b.ne 1b; mov x29, x9; ret;"
#endif
        ".popsection");

#endif
