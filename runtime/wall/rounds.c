#include "runtime/wall/rounds.h"

#include <string.h>
#include <sys/prctl.h>

#include "runtime/sigsafe/kernel/clock.h"
#include "runtime/sigsafe/sched/wall.h"
#include "runtime/wall/look.h"

enum {
    /* A thread that has not run for so many looks is dormant. Each round looks at only so many of
     * those, in turn, so that its cost does not grow with their number. */
    DORMANT_AFTER = 8,
    DORMANT_LOOKS = 16,
    FEW_DORMANT = 4, /* so few are looked at as thoroughly as the others */
    /* Unless the user chose the rate, the helper rests so much longer than it works. */
    REST_FACTOR = 19,
    FIRST_PERIOD_NS = 250000, /* it doubles from this, so that a short process is seen too */
    MOST_KEPT = 32,           /* threads whose files stay open in the host */
};

static struct watch watches[WALL_ROSTER_SIZE];

static struct {
    uint32_t turn; /* the place from which dormant threads are next looked at */
    size_t dormant;
    uint64_t period, due, cost, cpu, random;
} rounds;

static struct thread *thread_of(uintptr_t entry)
{
    return as_pointer(entry & ~(uintptr_t)WALL_ALERT);
}

void rounds_begin(void)
{
    memset(watches, 0, wall_roster_end * sizeof *watches);
    for (uint32_t place = 0; place < wall_roster_end; place++)
        for (uintptr_t entry = wall_roster[place]; entry;)
            if (atomic_compare_exchange_weak(&wall_roster[place], &entry, entry | WALL_ALERT))
                break;
    look_begin();
    /* With slack, the kernel would wake us together with the host's own timers. */
    sys_call(SYS_prctl, PR_SET_TIMERSLACK, 1);
    rounds.period = MIN(FIRST_PERIOD_NS, plan.wall_period);
    rounds.due = clock_monotonic() + rounds.period;
    rounds.cost = rounds.cpu = 0;
    rounds.random = sys_random();
    wall_is_watched = true;
}

void rounds_end(void)
{
    wall_is_watched = false;
}

uint64_t rounds_due(void)
{
    return rounds.due;
}

/* The alert is taken off before the look, so that one which is raised meanwhile is not lost. */
static void visit(uint32_t place, uintptr_t entry)
{
    struct watch *watch = &watches[place];
    bool is_alert = entry & WALL_ALERT;
    if (is_alert && watch->still + 1 >= DORMANT_AFTER)
        wall_roster[place] &= ~(uintptr_t)WALL_ALERT;
    if (!look_at(thread_of(entry), watch, is_alert || rounds.dormant <= FEW_DORMANT))
        return;
    if (watch->still >= DORMANT_AFTER)
        look_let_go(watch, false);
    else if (!(wall_roster[place] & WALL_ALERT))
        wall_roster[place] |= WALL_ALERT;
}

static bool any_is_alive(void)
{
    for (uint32_t place = 0; place < wall_roster_end; place++)
        if (wall_roster[place] && !watches[place].is_gone)
            return true;
    return false;
}

/* The period varies at random, so that the looks never keep step with a loop of the host's. */
static void schedule(void)
{
    uint64_t cpu = rounds.cpu;
    if (!plan.wall_rate_given && clock_cpu(CLOCK_THREAD_CPUTIME_ID, &rounds.cpu) && cpu)
        rounds.cost += (rounds.cpu - cpu) / 16 - rounds.cost / 16;
    rounds.period = MIN(rounds.period + rounds.period / 2, plan.wall_period);
    rounds.random = rounds.random * HASH_FACTOR + 1;
    uint64_t period = MAX(rounds.period, rounds.cost * REST_FACTOR);
    rounds.due = clock_monotonic() + period * 3 / 4 + (rounds.random >> 24) % (period / 2 + 1);
}

bool rounds_make_one(void)
{
    uint32_t end = plan.ended || plan.paused ? 0 : wall_roster_end;
    uint32_t place = rounds.turn;
    size_t dormant = 0;
    for (uint32_t left = end; left; left--, place++) {
        place = place < end ? place : 0;
        uintptr_t entry = atomic_load_explicit(&wall_roster[place], memory_order_acquire);
        if (entry & WALL_ALERT) {
            visit(place, entry);
        } else if (entry && ++dormant <= DORMANT_LOOKS) {
            visit(place, entry);
            rounds.turn = place + 1;
        }
    }
    rounds.dormant = dormant;
    schedule();
    return end && any_is_alive();
}

void rounds_before_confinement(void)
{
    size_t kept = 0;
    for (uint32_t place = 0; place < wall_roster_end && kept < MOST_KEPT; place++) {
        struct thread *thread = thread_of(wall_roster[place]);
        if (!thread || !lock_take(&thread->lock))
            continue;
        if (thread->wall.is_open) {
            task_keep(&thread->sched.task);
            kept++;
        }
        lock_give(&thread->lock);
    }
}
