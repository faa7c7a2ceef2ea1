/* All that is kept for one measured thread. It is used again by a later thread. */
#ifndef PMUSHIM_SAMPLE_THREAD_H
#define PMUSHIM_SAMPLE_THREAD_H

#include "include/format_region.h"
#include "runtime/sigsafe/arch/arch.h"
#include "runtime/sigsafe/kernel/filter.h"
#include "runtime/sigsafe/kernel/lock.h"
#include "runtime/sigsafe/kernel/usage.h"
#include "runtime/sigsafe/sample/pace.h"
#include "runtime/sigsafe/sample/plan.h"
#include "runtime/sigsafe/sample/ring.h"
#include "runtime/sigsafe/sched/state.h"
#include "runtime/sigsafe/signals/mask.h"
#include "runtime/sigsafe/signals/stack.h"
#include "runtime/sigsafe/store/stream.h"
#include "runtime/sigsafe/unwind/unwind.h"

struct sampler {
    int timer;
    bool has_timer;
    bool on_spare_signal;
    bool is_fresh;              /* the timer has not fired yet */
    bool met_tick;              /* its first sample came from the timer */
    bool wants_ring;            /* "cpu" is to move from the timer to a ring */
    bool covered_loss;          /* the next lost "cpu" samples are already accounted for */
    uint64_t total;             /* of the weights of its "cpu" samples */
    uint64_t earlier;           /* the CPU time that it was sampled for in earlier windows */
    size_t last_depth;          /* of the user frames that the last sample left in frames */
    uint64_t accounted;         /* the CPU clock, as far as the samples have followed it */
    struct region *last_region; /* of that sample */
    uint64_t last_context;
    unsigned repeats; /* of that very context */
    struct pace pace;
    struct ring sentinel; /* open while it is on the timer for being hectic */
    struct ring rings[FORMAT_MAX_SAMPLED];
};

/* What a creating thread hands to the new one. */
struct thread_start {
    struct thread_call {
        void *function, *argument;
    } call;
    size_t stack_size;
    struct signal_view view;
    filter_set filters;
};

/* What a set of counters read last, and the part of that which does not belong in the profile. */
struct cell_base {
    struct format_cell read[FORMAT_MAX_COUNTED], before[FORMAT_MAX_COUNTED];
};

struct thread {
    struct thread *next, *next_free;
    struct thread_start start;
    int tid; /* 0 while no thread has this */
    unsigned exit_rounds;

    /* Guards the stream and the record. Another thread takes it only under the census's lock. */
    struct lock lock;
    struct format_thread *record; /* in the profile, or else in spare_record; its cells follow */
    bool is_stored, is_in_rest;
    struct format_usage before; /* what is not this image's, or not the host's */
    struct reading {            /* of its usage, by another thread */
        enum usage_result result;
        struct format_usage usage;
        char name[16];
    } reading;
    struct format_usage ours; /* the faults and switches that were the shim's */
    struct book *book;        /* nullptr until a region is begun */
    uint64_t snapshot_time, own_update;
    uint64_t signals_taken;

    struct sched_state sched;
    struct signal_stacks stacks;
    struct stream stream;
    struct sampler sampler;
    struct counter_set counters;
    struct {
        struct format_thread record;
        struct format_cell cells[FORMAT_MAX_COUNTED];
    } spare;
    struct cell_base base;

    /* User frames go after the room for kernel frames, and may be followed by marks. */
    uintptr_t frames[RING_MAX_KERNEL_FRAMES + SETTINGS_MAX_STACK + 1 + REGION_MAX_MARKS];
    struct unwind_spare unwind_spare;

    struct wall_account wall;
};

/* nullptr on a thread that is not being measured. */
extern THREAD_LOCAL struct thread *this_thread;

/* Calls function(argument) on our own stack, if the thread has one: the host's may be tiny, or that
 * of a runtime that bypasses libc. Signals must be blocked. */
static inline void call_on_our_stack(void (*function)(void *), void *argument)
{
    const struct thread *thread = this_thread;
    if (!thread || range_holds(thread->stacks.ours, (uintptr_t)__builtin_frame_address(0), 1))
        function(argument);
    else
        arch_call_on_stack(argument, function, thread->stacks.ours.end);
}

static inline struct format_cell *record_cells(struct format_thread *record)
{
    return (struct format_cell *)(record + 1);
}

static inline struct format_cell *thread_cells(const struct thread *thread)
{
    return record_cells(thread->record);
}

#endif
