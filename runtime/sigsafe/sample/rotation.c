#include "runtime/sigsafe/sample/rotation.h"

#include "runtime/sigsafe/jit/jit.h"
#include "runtime/sigsafe/kernel/clock.h"
#include "runtime/sigsafe/sample/census.h"
#include "runtime/sigsafe/sample/totals.h"
#include "runtime/sigsafe/store/place.h"
#include "runtime/sigsafe/store/preamble.h"
#include "runtime/sigsafe/store/store.h"

_Atomic uint64_t rotation_due = UINT64_MAX;
static uint64_t window_length, old_end;

void rotation_plan(uint64_t length, uint64_t now)
{
    window_length = length;
    rotation_due = length ? now - now % length + length : UINT64_MAX;
}

/* A process that has slept notices late that its window is over. */
static uint64_t old_length(void)
{
    return minus_or_zero(old_end, store_header->start_realtime);
}

static void replace_profile(void)
{
    totals_update_process();
    totals_restart_process();
    if (plan.paused)
        store_note_pause(false, clock_realtime());
    store_header->updated = MIN(store_header->updated, old_length());
    jit_flush(preamble_stream(), false);
    store_end(ENDING_ROTATED);
    store_continue(rotation_due - window_length, plan.paused);
    preamble_repeat();
}

/* If there is no folder for a new file, as in a chroot, the old file goes on. */
void rotation_turn_if_due(void)
{
    uint64_t now = window_length ? clock_realtime() : 0;
    if (now < rotation_due)
        return;
    old_end = rotation_due;
    rotation_plan(window_length, now);
    if (!place_prepare_profile(true, now))
        return;
    census_update(false);
    census_move(old_length(), replace_profile);
}
