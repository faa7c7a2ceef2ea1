#include "runtime/wall/rounds.h"

#include <sys/prctl.h>

#include "runtime/sigsafe/kernel/clock.h"
#include "runtime/sigsafe/sched/wall.h"
#include "runtime/wall/dormant.h"
#include "runtime/wall/look.h"

enum {
    DORMANT_AFTER = 8, /* looks at which it had not run; or two, if many others are dormant */
    /* Each round looks at only so many dormant threads, in turn, so that its cost does not grow
     * with their number. */
    DORMANT_LOOKS = 8,
    MANY_DORMANT = 32,
    MANY_DORMANT_SPACING_NS = 2500000, /* between two looks, when there are more than that */
    FEW_DORMANT = 4,                   /* so few are looked at as thoroughly as the others */
    /* Unless the user chose the rate, the helper rests so much longer than it works. */
    REST_FACTOR = 19,
    LONGEST_REST = 8,         /* periods */
    IDLE_REST = 8,            /* periods, while many threads are dormant and no other is there */
    FIRST_PERIOD_NS = 250000, /* it grows from this, so that a short process is seen too */
    MOST_KEPT = 32,           /* threads whose files stay open in the host */
};

static struct {
    uint32_t turn; /* the place from which dormant threads are next looked at */
    size_t dormant;
    uint64_t period, due, random;
    uint64_t turn_time;        /* the dormant threads have had their looks up to this time */
    uint64_t cost, cpu, count; /* of one; and the clock, and how many, since that was last noted */
} rounds;

static struct thread *thread_of(uintptr_t entry)
{
    return as_pointer(entry & ~(uintptr_t)WALL_ALERT);
}

static struct watch *watch_of(uintptr_t entry)
{
    return &thread_of(entry)->wall.watch;
}

void rounds_begin(void)
{
    for (uint32_t place = 0; place < wall_roster_end; place++) {
        uintptr_t entry = wall_roster[place];
        if (entry) {
            *watch_of(entry) = (struct watch){};
            wall_roster[place] |= WALL_ALERT;
        }
    }
    look_begin();
    dormant_begin();
    /* With slack, the kernel would wake us together with the host's own timers. */
    sys_call(SYS_prctl, PR_SET_TIMERSLACK, 1);
    rounds.period = MIN(FIRST_PERIOD_NS, plan.wall_period);
    rounds.due = clock_monotonic() + rounds.period;
    rounds.cost = rounds.cpu = rounds.count = 0;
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
    struct watch *watch = watch_of(entry);
    bool is_alert = entry & WALL_ALERT;
    unsigned patience = rounds.dormant > MANY_DORMANT ? 2 : DORMANT_AFTER;
    if (is_alert && watch->still + 1 >= patience)
        wall_roster[place] &= ~(uintptr_t)WALL_ALERT;
    if (!look_at(thread_of(entry), is_alert || rounds.dormant <= FEW_DORMANT))
        return;
    watch->is_dormant = watch->still >= patience;
    if (watch->is_dormant)
        look_let_go(watch, false);
    else if (!(wall_roster[place] & WALL_ALERT))
        wall_roster[place] |= WALL_ALERT;
}

/* Looks at the dormant threads that have run, and says whether any had. */
static bool sweep(uint32_t end)
{
    bool any = false;
    for (uint32_t place = 0; place < end; place++) {
        uintptr_t entry = wall_roster[place];
        uint64_t cpu = 0;
        if (!entry || entry & WALL_ALERT || watch_of(entry)->is_gone)
            continue;
        if (clock_cpu(clock_of_thread(watch_of(entry)->tid), &cpu) && cpu == watch_of(entry)->cpu)
            continue;
        visit(place, entry);
        any = true;
    }
    return any;
}

static bool any_is_alive(void)
{
    for (uint32_t place = 0; place < wall_roster_end; place++)
        if (wall_roster[place] && !watch_of(wall_roster[place])->is_gone)
            return true;
    return false;
}

void rounds_note_cost(uint64_t cpu)
{
    uint64_t cost = minus_or_zero(cpu, rounds.cpu) / MAX(rounds.count, 1);
    if (!plan.wall_rate_given && rounds.cpu)
        rounds.cost = MIN(cost, rounds.cost + cost / 4);
    rounds.cpu = cpu;
    rounds.count = 0;
}

/* The period varies at random, so that the looks never keep step with a loop of the host's. */
static void schedule(bool is_any_alert)
{
    rounds.count++;
    rounds.period = MIN(rounds.period + rounds.period / 2, plan.wall_period);
    rounds.random = rounds.random * HASH_FACTOR + 1;
    uint64_t period =
        MAX(rounds.period, MIN(rounds.cost * REST_FACTOR, LONGEST_REST * plan.wall_period));
    if (!is_any_alert && !plan.wall_rate_given)
        period = MAX(period, MIN(dormant_spacing(rounds.dormant), IDLE_REST * plan.wall_period));
    rounds.due = clock_monotonic() + period * 3 / 4 + (rounds.random >> 24) % (period / 2 + 1);
}

static size_t dormant_share(void)
{
    uint64_t share = minus_or_zero(rounds.due, rounds.turn_time) / MANY_DORMANT_SPACING_NS;
    if (rounds.dormant <= MANY_DORMANT) {
        rounds.turn_time = rounds.due;
        return DORMANT_LOOKS;
    }
    rounds.turn_time += share * MANY_DORMANT_SPACING_NS;
    return share;
}

bool rounds_make_one(void)
{
    uint32_t end = plan.ended || plan.paused ? 0 : wall_roster_end;
    uint32_t place = rounds.turn;
    size_t share = dormant_share(), dormant = 0;
    bool is_any_alert = false;
    for (uint32_t left = end; left; left--, place++) {
        place = place < end ? place : 0;
        uintptr_t entry = atomic_load_explicit(&wall_roster[place], memory_order_acquire);
        if (entry & WALL_ALERT) {
            is_any_alert = true;
            visit(place, entry);
        } else if (entry && ++dormant <= share) {
            visit(place, entry);
            rounds.turn = place + 1;
        }
    }
    rounds.dormant = dormant;
    if (dormant > DORMANT_LOOKS && dormant_check(dormant)) {
        is_any_alert |= sweep(end);
        dormant_swept();
    }
    schedule(is_any_alert);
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
