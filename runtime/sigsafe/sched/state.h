/* What is kept in each thread for the scheduler's figures and for the wall clock. */
#ifndef PMUSHIM_SCHED_STATE_H
#define PMUSHIM_SCHED_STATE_H

#include "include/sched_format.h"
#include "include/settings.h"
#include "runtime/sigsafe/region/region.h"
#include "runtime/sigsafe/sample/ring.h"
#include "runtime/sigsafe/sched/task_file.h"

struct sched_reading {
    uint64_t time;  /* on CLOCK_MONOTONIC; 0 if nothing was read */
    uint16_t flags; /* SCHED_HAS_* */
    struct task_times times;
    uint64_t migrations;
};

struct sched_state {
    struct task task;
    struct sched_reading counted; /* the record takes in all up to here */
    struct sched_reading offered; /* by another thread, under the census's lock */
    bool missed_pause;            /* there was one since counted */
    struct format_sched *record;  /* or nullptr; only in the file of this epoch */
    uint32_t epoch;
    uint16_t no_switches; /* the cause */
    bool switches_paused; /* they were being passed over at the last drain */
    struct ring switches;
};

/* A thread's clocks at one moment. */
struct wall_clocks {
    uint64_t time, cpu; /* time is on CLOCK_MONOTONIC */
    struct task_times times;
};

enum wall_state { WALL_ON_CPU, WALL_WAITING, WALL_BLOCKED, WALL_STATES };

enum { WALL_MAX_FRAMES = 1 + SETTINGS_MAX_STACK + 1 + REGION_MAX_MARKS };

/* Only the helper thread touches this. All zero before its first look. */
struct watch {
    uint64_t serial;
    int tid;
    uint64_t cpu;   /* its clock at the last look */
    unsigned still; /* looks in a row at which it had not run */
    int held[TASK_LASTING_FILES];
    bool is_dormant;
    bool is_gone; /* it has exited behind libc's back */
};

struct wall_account {
    struct watch watch;
    bool is_open;
    uint64_t serial; /* differs for each thread that has had this account */
    const void *routine;
    uint64_t made, opened; /* when it was asked for, and when it began */
    struct wall_clocks last;
    int64_t owed[WALL_STATES]; /* time that has passed and is in no sample yet */
    int64_t doubtful;          /* of the blocked time: passed while it seemed to keep its CPU */

    bool is_asleep;       /* it has not run since it was seen on the blocked stack */
    bool is_sampled;      /* on a CPU, since then */
    uint64_t blocked_cpu; /* its CPU clock then */
    size_t running_depth; /* of the user frames in thread.frames */
    size_t blocked_depth;
    struct region *blocked_region;
    uintptr_t *blocked; /* room for WALL_MAX_FRAMES; its state first */
};

#endif
