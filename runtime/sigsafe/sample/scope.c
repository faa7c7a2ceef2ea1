#include "runtime/sigsafe/sample/scope.h"

#include "runtime/sigsafe/kernel/clock.h"
#include "runtime/sigsafe/kernel/lock.h"
#include "runtime/sigsafe/sample/census.h"
#include "runtime/sigsafe/sample/rotation.h"
#include "runtime/sigsafe/sample/totals.h"
#include "runtime/sigsafe/store/ledger.h"
#include "runtime/sigsafe/store/store.h"

constexpr uint64_t NEVER = UINT64_MAX;

/* All times are on CLOCK_REALTIME, which the tool and every process of a run share. */
static struct lock lock;
static uint64_t launch, duration;
static _Atomic uint64_t switch_at = NEVER, order_seen;

/* Each resume lasts for the duration. */
static void schedule_after(bool paused, uint64_t time)
{
    switch_at = !paused && duration ? time + duration : NEVER;
}

void scope_plan(const struct settings *settings, uint64_t launch_time)
{
    launch = launch_time ? launch_time : clock_realtime();
    duration = settings->duration_ns;
    plan.paused = settings->paused || settings->delay_ns;
    schedule_after(plan.paused, launch);
    if (settings->delay_ns)
        switch_at = launch + settings->delay_ns;
}

uint64_t scope_launch(void)
{
    return launch;
}

static void flip(bool paused, uint64_t time)
{
    schedule_after(paused, time);
    if (paused != plan.paused)
        store_note_pause(paused, time);
    plan.paused = paused;
}

/* What was used until now belongs to the old state. */
static void change(bool paused, uint64_t time)
{
    if (paused != plan.paused) {
        census_update(false);
        totals_update_process();
    }
    flip(paused, time);
}

static void follow_schedule(uint64_t until, void (*apply)(bool, uint64_t))
{
    while (switch_at <= until)
        apply(!plan.paused, switch_at);
}

/* An order from before the launch was meant for an earlier launch of the same run. */
static void catch_up(void (*apply)(bool, uint64_t))
{
    uint64_t order = ledger_order();
    if (order != order_seen && order > launch) {
        follow_schedule(order, apply);
        apply(order & FORMAT_ORDER_PAUSE, order);
    }
    order_seen = order;
    if (switch_at != NEVER)
        follow_schedule(clock_realtime(), apply);
}

void scope_begin(void)
{
    lock = (struct lock){};
    if (plan.paused)
        store_note_pause(true, 0);
    catch_up(flip);
}

void scope_check(void)
{
    uint64_t due = MIN(switch_at, rotation_due);
    if ((ledger_order() == order_seen && (due == NEVER || clock_realtime() < due)) ||
        !lock_try(&lock))
        return;
    if (!plan.ended) {
        catch_up(change);
        rotation_turn_if_due();
    }
    lock_give(&lock);
}

static void take_order(void *paused)
{
    if (!lock_take(&lock))
        return;
    if (!plan.ended) {
        catch_up(change);
        change(*(bool *)paused, clock_realtime());
    }
    lock_give(&lock);
}

void scope_set_paused(bool paused)
{
    signal_set mask = signals_block();
    call_on_our_stack(take_order, &paused);
    signals_restore(mask);
}

void scope_end(void)
{
    scope_check();
    bool taken = lock_take(&lock);
    plan.ended = true;
    if (taken)
        lock_give(&lock);
}
