#include "runtime/wall/look.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "runtime/sigsafe/kernel/apart.h"
#include "runtime/sigsafe/kernel/clock.h"
#include "runtime/sigsafe/kernel/descriptor.h"
#include "runtime/sigsafe/sched/switches.h"
#include "runtime/sigsafe/sched/wall.h"
#include "runtime/sigsafe/unwind/unloading.h"
#include "runtime/wall/dormant.h"
#include "runtime/wall/sleeper.h"

enum { MOST_HELD = 512, SPARE_DESCRIPTORS = 8, CROWD = 64 };

static size_t held_count, held_limit;
static uintptr_t frames[WALL_MAX_FRAMES];

/* What is copied from a thread under its lock, which is not held while it is looked at. */
struct subject {
    struct thread *thread;
    struct watch *watch;
    struct task task;
    struct sleeper sleeper;
    bool is_asleep;
    uint64_t blocked_cpu, last_cpu;
};

void look_begin(void)
{
    uint64_t limit = minus_or_zero(sys_limit(RLIMIT_NOFILE), SPARE_DESCRIPTORS);
    held_count = 0;
    held_limit = apart_is_private ? MIN(limit / 2, MOST_HELD) : 0;
}

static size_t held_by(const struct watch *watch)
{
    return (size_t)(watch->held[TASK_SYSCALL] > 0) + (watch->held[TASK_SCHEDSTAT] > 0);
}

void look_let_go(struct watch *watch, bool at_any_rate)
{
    if (!at_any_rate && held_count <= held_limit / 4)
        return;
    held_count -= held_by(watch);
    for (int file = 0; file < TASK_LASTING_FILES; file++) {
        if (watch->held[file])
            descriptor_close(watch->held[file] - 1);
        watch->held[file] = 0;
    }
}

static int *place_for(const struct subject *subject, enum task_file file)
{
    int *held = &subject->watch->held[file];
    bool is_regular = subject->blocked_cpu || wall_roster_end < CROWD;
    return *held || (is_regular && held_count < held_limit) ? held : nullptr;
}

enum sight { SIGHT_RUNNABLE, SIGHT_BLOCKED, SIGHT_HIDDEN, SIGHT_GONE };

/* The file that has the stack pointer is closed to a process that is not dumpable; this one is not.
 */
static enum sight read_state(const struct subject *subject)
{
    char text[64];
    const char *end = task_read(&subject->task, TASK_STAT, nullptr, text, sizeof text)
                          ? strrchr(text, ')')
                          : nullptr;
    if (!end || !end[1])
        return subject->sleeper.cpu == subject->last_cpu ? SIGHT_HIDDEN : SIGHT_RUNNABLE;
    return end[2] == 'R' ? SIGHT_RUNNABLE : end[2] == 'Z' ? SIGHT_GONE : SIGHT_HIDDEN;
}

/* The file holds "running", or the call's number or -1, any arguments, sp and pc. */
static enum sight read_call(struct subject *subject, uintptr_t *mark)
{
    char text[256], *at = text;
    *mark = MARK_BLOCKED;
    if (!task_read(&subject->task, TASK_SYSCALL, place_for(subject, TASK_SYSCALL), text,
                   sizeof text))
        return read_state(subject);
    if (text[0] == 'r')
        return SIGHT_RUNNABLE;
    long number = strtol(text, &at, 10);
    subject->sleeper.argument = number >= 0 ? strtoul(at, &at, 16) : 0;
    while (*at == ' ' && at[1] == '0') {
        subject->sleeper.sp = subject->sleeper.pc;
        subject->sleeper.pc = strtoul(at, &at, 16);
    }
    if (number < MARK_CALL_NUMBERS)
        *mark = number < 0 ? MARK_FAULT : MARK_CALL_NATIVE + (uintptr_t)number;
    /* After a call, pc may be past the end of the function. */
    subject->sleeper.pc -= number >= 0;
    return subject->sleeper.sp ? SIGHT_BLOCKED : SIGHT_GONE;
}

/* Returns false if the look is to count for nothing. */
static bool see(struct subject *subject, bool thorough, struct wall_look *look)
{
    struct watch *watch = subject->watch;
    watch->is_gone = !clock_cpu(clock_of_thread(subject->sleeper.tid), &look->clocks.cpu);
    look->clocks.time = clock_monotonic();
    subject->sleeper.cpu = look->clocks.cpu;
    dormant_explain(minus_or_zero(look->clocks.cpu, watch->cpu));
    watch->cpu = MAX(watch->cpu, look->clocks.cpu);
    thorough &= watch->held[TASK_SYSCALL] || wall_roster_end < CROWD;
    bool is_still = subject->is_asleep && look->clocks.cpu == subject->blocked_cpu;
    enum sight sight = watch->is_gone          ? SIGHT_GONE
                       : is_still && !thorough ? SIGHT_BLOCKED
                                               : read_call(subject, frames);
    watch->is_gone = sight == SIGHT_GONE;
    watch->still = watch->is_gone || (is_still && sight != SIGHT_RUNNABLE) ? watch->still + 1 : 0;
    look->seen = sight == SIGHT_RUNNABLE ? LOOK_RUNNABLE
                 : is_still              ? LOOK_STILL_BLOCKED
                                         : LOOK_BLOCKED;
    if (watch->is_gone || is_still)
        return !watch->is_gone;
    size_t depth = sight == SIGHT_BLOCKED ? sleeper_walk(&subject->sleeper, frames + 1)
                   : sight == SIGHT_HIDDEN
                       ? wall_stand_in(subject->thread, MARK_CUT_NO_ACCESS, frames + 1)
                       : 0;
    look->frames = frames;
    look->depth = depth + 1;
    if (!depth)
        look->seen = LOOK_RUNNABLE;
    /* What a crowd of new sleepers have waited is found at the next reading. */
    if (look->seen == LOOK_RUNNABLE || subject->blocked_cpu || wall_roster_end < CROWD)
        task_read_times(&subject->task, place_for(subject, TASK_SCHEDSTAT), &look->clocks.times);
    return true;
}

static bool take_subject(struct subject *subject)
{
    struct thread *thread = subject->thread;
    const struct wall_account *account = &thread->wall;
    if (!account->is_open || account->serial != subject->watch->serial) {
        look_let_go(subject->watch, true);
        *subject->watch = (struct watch){.serial = account->serial, .tid = thread->tid};
    }
    subject->task = thread->sched.task;
    subject->sleeper = (struct sleeper){.tid = thread->tid, .stack = thread->stacks.ordinary};
    subject->is_asleep = account->is_asleep;
    subject->blocked_cpu = account->blocked_cpu;
    subject->last_cpu = account->last.cpu;
    if (!account->is_open)
        wall_roster[thread->stream.id] = 0;
    return account->is_open;
}

bool look_at(struct thread *thread, bool thorough)
{
    struct watch *watch = &thread->wall.watch;
    struct subject subject = {.thread = thread, .watch = watch};
    struct wall_look look = {};
    if (!lock_try(&thread->lock)) {
        watch->still = 0; /* It is most likely running, and may be a new thread. */
        return true;
    }
    bool is_open = take_subject(&subject);
    lock_give(&thread->lock);
    if (!is_open || subject.sleeper.tid <= 0 || !unloading_hold_off())
        return is_open;

    size_t held = held_by(watch);
    look.asleep_until = watch->is_dormant ? dormant_quiet_until() : 0;
    bool counts = see(&subject, thorough, &look);
    held_count += held_by(watch) - held;
    if (counts && lock_try(&thread->lock)) {
        if (thread->tid && thread->wall.serial == watch->serial && !plan.ended && !plan.paused) {
            wall_note_look(thread, &look);
            switches_drain(thread);
        }
        lock_give(&thread->lock);
    }
    unloading_release();
    return true;
}
