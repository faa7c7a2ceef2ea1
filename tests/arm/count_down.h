/* A loop of a known number of instructions. */
#ifndef COUNT_DOWN_H
#define COUNT_DOWN_H

#include "tests/hosts/host.h"

KEEP_FRAME static void count_down(long instructions)
{
    long rounds = instructions / 2;
#ifdef __aarch64__
    __asm__ volatile("1: subs %0, %0, 1\n b.ne 1b" : "+r"(rounds) : : "cc");
#else
    __asm__ volatile("1: dec %0\n jnz 1b" : "+r"(rounds) : : "cc");
#endif
}

#endif
