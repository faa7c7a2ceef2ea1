/* The part of a profile's layout that tells of time off the CPU: the states of wall-clock samples,
 * and the scheduler's records. The rules of format.h hold here too. */
#ifndef PMUSHIM_SCHED_FORMAT_H
#define PMUSHIM_SCHED_FORMAT_H

#include <stdint.h>

/* The innermost frame of a "wall" sample. One with none of these was on a CPU. */
enum {
    MARK_WAITING = 33, /* for a CPU */
    MARK_BLOCKED = 34, /* in a call that is not known */
    MARK_FAULT = 35,   /* blocked outside any system call: in a page fault, or stopped */
    /* Blocked in a system call: one of these, plus its number. */
    MARK_CALL_X86_64 = 1024,
    MARK_CALL_AARCH64 = 1536,
    MARK_CALL_NUMBERS = 512,
#ifdef __aarch64__
    MARK_CALL_NATIVE = MARK_CALL_AARCH64,
#else
    MARK_CALL_NATIVE = MARK_CALL_X86_64,
#endif
};

enum {
    RECORD_SCHED = 6,
    RECORD_SWITCHES = 7,
    RECORD_THROTTLING = 8,
};

enum {
    SCHED_HAS_DELAY = 1U << 0,
    SCHED_HAS_MIGRATIONS = 1U << 1,
    SCHED_HAS_SWITCHES = 1U << 2, /* RECORD_SWITCHES follow */
};

/* RECORD_SCHED: the scheduler's totals for the stream's thread, updated in place. */
struct format_sched {
    uint16_t flags;       /* SCHED_HAS_* */
    uint16_t no_switches; /* the cause, if switches were asked for and refused */
    uint32_t reserved;
    uint64_t covered; /* how much of the thread's time the next two are of */
    uint64_t delay;   /* runnable, but not on a CPU */
    uint64_t migrations;
    uint64_t lost_switches;
};

/* RECORD_SWITCHES holds a word for each switch of the stream's thread, in order. From the lowest
 * bit: its kind, the CPU, and the time in microseconds. */
enum switch_kind { SWITCH_IN, SWITCH_OUT, SWITCH_PREEMPTED, SWITCH_LOSS };
enum { SWITCH_CPU_SHIFT = 2, SWITCH_TIME_SHIFT = 16 };

/* RECORD_THROTTLING: one reading of the cgroup with the tightest CPU limit over this process. The
 * counts run from when the group was made, and take in all its processes. */
struct format_throttling {
    uint64_t time;
    uint64_t group;         /* tells it from the host's other groups */
    uint64_t quota, period; /* a quota of 0: there is no limit */
    uint64_t periods, throttled_periods, throttled;
};

#endif
