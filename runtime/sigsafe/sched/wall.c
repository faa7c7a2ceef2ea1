#include "runtime/sigsafe/sched/wall.h"

#include <string.h>

#include "runtime/sigsafe/kernel/clock.h"
#include "runtime/sigsafe/kernel/memory.h"
#include "runtime/sigsafe/region/book.h"
#include "runtime/sigsafe/store/store.h"
#include "runtime/sigsafe/unwind/unloading.h"

enum {
    BRIEF_RUN_NS = 500000, /* turns shorter than this hardly end by force */
    ROSTER_SIZE = 1 << 15, /* with the usual limit on mappings, no process has more threads */
    LEAST_WEIGHT_NS = 1000,
    /* In periods between looks: */
    FEW = 4,
    MANY = 100,
};

_Atomic uintptr_t *wall_roster;
_Atomic uint32_t wall_roster_end;
atomic_bool wall_is_watched;

bool wall_prepare(void)
{
    wall_roster = memory_map(ROSTER_SIZE * sizeof *wall_roster);
    return wall_roster;
}

static void alert(const struct thread *thread)
{
    uint32_t place = thread->stream.id;
    if (place >= ROSTER_SIZE)
        return;
    if (!(wall_roster[place] & WALL_ALERT))
        wall_roster[place] = (uintptr_t)thread | WALL_ALERT;
    for (uint32_t end = wall_roster_end; end <= place;)
        if (atomic_compare_exchange_weak(&wall_roster_end, &end, place + 1))
            break;
}

/* A thread too short to be seen takes the stacks of the last such thread of its start routine. */
void wall_open(struct thread *thread, bool is_new)
{
    struct wall_account *account = &thread->wall;
    const struct sched_reading *counted = &thread->sched.counted;
    bool was_short = account->last.time - account->opened < FEW * plan.wall_period;
    if (!is_new || !was_short || account->routine != thread->start.call.function)
        account->running_depth = account->blocked_depth = 0;
    account->is_open = true;
    account->serial++;
    account->routine = thread->start.call.function;
    account->opened = store_header->start_monotonic + thread->record->started;
    account->last = (struct wall_clocks){account->opened, 0, counted->times};
    clock_cpu(CLOCK_THREAD_CPUTIME_ID, &account->last.cpu);
    if (is_new) /* Its wait for its first turn came before its record. */
        account->last.times.delay = minus_or_zero(account->opened, account->made);
    memset(account->owed, 0, sizeof account->owed);
    account->doubtful = 0;
    account->is_asleep = account->is_sampled = false;
    account->blocked_cpu = 0;
    alert(thread);
}

void wall_close(struct thread *thread)
{
    if (!lock_take(&thread->lock))
        return;
    thread->wall.is_open = false;
    alert(thread);
    lock_give(&thread->lock);
}

void wall_begin(void)
{
    for (uint32_t place = 0; place < wall_roster_end; place++)
        wall_roster[place] = 0;
    wall_roster_end = 0;
    wall_is_watched = false;
}

size_t wall_stand_in(const struct thread *thread, enum mark cut, uintptr_t *frames)
{
    size_t depth = 0;
    if (thread->wall.routine)
        frames[depth++] = (uintptr_t)thread->wall.routine;
    frames[depth++] = cut;
    return depth;
}

static void add(struct thread *thread, const struct sample *sample)
{
    if (!thread->is_stored || !stack_tree_add_sample(&thread->stream, sample))
        store_count_drop(store_refusal(), 1);
}

void wall_note_sample(struct thread *thread, const struct sample *sample, size_t user_depth)
{
    struct wall_account *account = &thread->wall;
    account->running_depth = user_depth;
    account->is_sampled = true;
    alert(thread);
    if ((int)sample->event != plan.cpu)
        return;
    account->owed[WALL_ON_CPU] -= (int64_t)sample->weight;
    struct sample copy = *sample;
    copy.event = plan.wall;
    if (copy.event != sample->event)
        add(thread, &copy);
}

enum stack { STACK_RUNNING, STACK_BLOCKED, STACK_UNSEEN };

static void pay(struct thread *thread, enum wall_state state, enum stack stack, int64_t weight)
{
    struct wall_account *account = &thread->wall;
    uintptr_t unseen[3 + REGION_MAX_MARKS] = {MARK_BLOCKED};
    uintptr_t *frames = unseen; /* the first is the place for the state */
    struct region *region = nullptr;
    size_t depth = 0;
    if (weight < LEAST_WEIGHT_NS)
        return;
    account->owed[state] -= weight;
    if (stack == STACK_BLOCKED && account->blocked_depth) {
        frames = account->blocked;
        depth = account->blocked_depth;
        region = account->blocked_region;
    } else if (stack == STACK_RUNNING && account->running_depth) {
        frames = thread->frames + RING_MAX_KERNEL_FRAMES - 1;
        depth = account->running_depth + 1;
        region = thread->sampler.last_region;
    } else {
        depth = wall_stand_in(thread, MARK_CUT_NOT_SEEN, unseen + 1) + 1;
    }
    depth += region_mark(region, &thread->stream, frames + depth);
    uintptr_t call = frames[0];
    size_t skipped = state == WALL_ON_CPU;
    frames[0] = state == WALL_WAITING ? MARK_WAITING : call;
    add(thread, &(struct sample){plan.wall, store_now(), (uint64_t)weight, frames + skipped,
                                 depth - skipped, false});
    frames[0] = call;
}

static void reclassify(struct wall_account *account, int64_t blocked)
{
    account->owed[WALL_BLOCKED] -= blocked;
    account->owed[WALL_WAITING] += blocked;
}

/* Blocked time is what the other two leave. Returns how much of it has been added. */
static int64_t advance(struct wall_account *account, const struct wall_clocks *clocks)
{
    struct wall_clocks *last = &account->last;
    int64_t elapsed = (int64_t)minus_or_zero(clocks->time, last->time);
    int64_t cpu = (int64_t)minus_or_zero(clocks->cpu, last->cpu);
    int64_t delay = (int64_t)minus_or_zero(clocks->times.delay, last->times.delay);
    last->time += (uint64_t)elapsed;
    last->cpu += (uint64_t)cpu;
    last->times.delay += (uint64_t)delay;
    last->times.turns = MAX(last->times.turns, clocks->times.turns);
    account->owed[WALL_ON_CPU] += cpu;
    account->owed[WALL_WAITING] += delay;
    account->owed[WALL_BLOCKED] += elapsed - cpu - delay;
    /* A wait for a CPU seems blocked time until it is over, and may have been paid as such. */
    int64_t overpaid = -account->owed[WALL_BLOCKED];
    if (overpaid > (account->is_asleep ? 0 : (int64_t)plan.wall_period))
        reclassify(account, -MIN(overpaid, delay));
    return elapsed - cpu - delay;
}

/* A wait that follows a wake-up belongs to the stack that slept; any other, to where it runs. */
static void pay_waiting(struct thread *thread, uint64_t turns, bool at_once)
{
    struct wall_account *account = &thread->wall;
    bool was_woken = (account->is_asleep && turns <= 1) ||
                     (account->blocked_cpu &&
                      account->last.cpu - account->blocked_cpu < BRIEF_RUN_NS * MAX(turns, 1));
    if (was_woken || account->is_sampled || at_once)
        pay(thread, WALL_WAITING,
            was_woken || !account->running_depth ? STACK_BLOCKED : STACK_RUNNING,
            account->owed[WALL_WAITING]);
}

/* Time that a hypervisor takes from a running thread is in none of the kernel's clocks for it. It
 * shows as a gap in a turn that then goes on. Without those clocks, a look is all there is. */
static void find_unclocked_wait(struct wall_account *account, const struct wall_look *look,
                                const struct wall_clocks *before, int64_t gap)
{
    bool is_runnable = look->seen == LOOK_RUNNABLE;
    bool is_same_turn = look->clocks.times.turns == before->times.turns && before->times.turns;
    if (is_same_turn && look->clocks.cpu > before->cpu)
        reclassify(account, account->doubtful);
    else if (is_runnable && !account->last.times.turns)
        reclassify(account, account->is_asleep ? 0 : gap);
    account->doubtful = is_same_turn && is_runnable ? gap : 0;
}

static bool is_same_stack(const struct wall_account *account, const struct wall_look *look)
{
    return account->blocked_depth == look->depth &&
           !memcmp(account->blocked, look->frames, look->depth * sizeof *look->frames);
}

/* Waits that no look meets are paid to the next that one does. To make up for that, a wait that is
 * met gets a whole period, on credit; but not in a thread so short that the debt would show. */
static void begin_blocked(struct thread *thread, const struct wall_look *look)
{
    struct wall_account *account = &thread->wall;
    int64_t owed = account->owed[WALL_BLOCKED];
    int64_t period = (int64_t)plan.wall_period;
    bool has_credit =
        !account->is_asleep && account->last.time - account->opened > MANY * plan.wall_period;
    memcpy(account->blocked, look->frames, look->depth * sizeof *look->frames);
    account->blocked_depth = look->depth;
    account->blocked_region = book_innermost(thread);
    account->blocked_cpu = look->clocks.cpu;
    account->is_asleep = true;
    account->is_sampled = false;
    pay(thread, WALL_BLOCKED, STACK_BLOCKED,
        has_credit && owed < period ? MIN(period, owed + period) : owed);
}

void wall_note_look(struct thread *thread, const struct wall_look *look)
{
    struct wall_account *account = &thread->wall;
    if (look->clocks.time < account->last.time)
        return;
    if (account->is_asleep && look->seen != LOOK_STILL_BLOCKED &&
        look->asleep_until > account->last.time) {
        advance(account, &(struct wall_clocks){.time = look->asleep_until});
        pay(thread, WALL_BLOCKED, STACK_BLOCKED, account->owed[WALL_BLOCKED]);
    }
    struct wall_clocks before = account->last;
    int64_t gap = advance(account, &look->clocks);
    find_unclocked_wait(account, look, &before, gap);
    pay_waiting(thread, account->last.times.turns - before.times.turns, false);
    int64_t owed = account->owed[WALL_BLOCKED];
    if (look->seen == LOOK_STILL_BLOCKED) {
        pay(thread, WALL_BLOCKED, STACK_BLOCKED, owed);
    } else if (look->seen == LOOK_BLOCKED) {
        if (account->is_asleep && !is_same_stack(account, look))
            pay(thread, WALL_BLOCKED, STACK_BLOCKED, MIN(owed, gap / 2));
        begin_blocked(thread, look);
    } else if (account->is_asleep && look->clocks.cpu != account->blocked_cpu) {
        pay(thread, WALL_BLOCKED, STACK_BLOCKED, MIN(owed, gap));
        account->is_asleep = false;
    }
}

static void pay_blocked(struct thread *thread, bool final)
{
    struct wall_account *account = &thread->wall;
    int64_t owed = account->owed[WALL_BLOCKED];
    bool is_there =
        account->is_asleep && (wall_is_watched || account->last.cpu == account->blocked_cpu);
    if (is_there || (final && owed < FEW * (int64_t)plan.wall_period))
        pay(thread, WALL_BLOCKED, STACK_BLOCKED, owed);
    else if (final || !wall_is_watched)
        pay(thread, WALL_BLOCKED, STACK_UNSEEN, owed);
}

static void pass_over(struct wall_account *account, const struct wall_clocks *clocks)
{
    int64_t owed[WALL_STATES];
    memcpy(owed, account->owed, sizeof owed);
    advance(account, clocks);
    memcpy(account->owed, owed, sizeof owed);
}

void wall_settle(struct thread *thread, const struct sched_reading *reading, bool final)
{
    struct wall_account *account = &thread->wall;
    const struct format_thread *record = thread->record;
    const uint64_t *used = record->usage.value;
    uint64_t turns = account->last.times.turns;
    struct wall_clocks clocks = {store_header->start_monotonic + record->updated,
                                 used[USAGE_CPU_NS] + thread->before.value[USAGE_CPU_NS],
                                 reading->times};
    if (!account->is_open)
        return;
    if (plan.paused)
        pass_over(account, &clocks);
    else
        advance(account, &clocks);
    if (plan.paused && !final)
        return;
    bool is_held = unloading_hold_off();
    if (!is_held && !final)
        return;
    if (!is_held)
        account->running_depth = account->blocked_depth = 0;
    bool has_slept =
        used[USAGE_VOLUNTARY_SWITCHES] || record->flags & THREAD_CPU_ONLY || account->blocked_cpu;
    if (!has_slept || account->owed[WALL_BLOCKED] < 0)
        reclassify(account, final ? account->owed[WALL_BLOCKED] : 0);
    pay_waiting(thread, account->last.times.turns - turns, final);
    pay_blocked(thread, final);
    bool is_tail = !(record->flags & THREAD_USER_ONLY) && record->source != SOURCE_NONE;
    if (final)
        pay(thread, WALL_ON_CPU, is_tail ? STACK_RUNNING : STACK_UNSEEN,
            account->owed[WALL_ON_CPU]);
    if (is_held)
        unloading_release();
}
