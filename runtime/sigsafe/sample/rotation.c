#include "runtime/sigsafe/sample/rotation.h"

#include "runtime/sigsafe/kernel/clock.h"
#include "runtime/sigsafe/sample/census.h"
#include "runtime/sigsafe/sample/totals.h"
#include "runtime/sigsafe/store/place.h"
#include "runtime/sigsafe/store/preamble.h"
#include "runtime/sigsafe/store/store.h"

_Atomic uint64_t rotation_due = UINT64_MAX;
static uint64_t window_length;

void rotation_plan(uint64_t length, uint64_t now)
{
    window_length = length;
    rotation_due = length ? now - now % length + length : UINT64_MAX;
}

static void replace_profile(void)
{
    totals_update_process();
    totals_restart_process();
    store_end(ENDING_ROTATED);
    store_continue();
    preamble_repeat();
}

/* If there is no folder for a new file, as in a chroot, the old file goes on. */
void rotation_turn_if_due(void)
{
    uint64_t now = window_length ? clock_realtime() : 0;
    if (now < rotation_due)
        return;
    rotation_plan(window_length, now);
    if (!place_prepare_profile(true, now))
        return;
    census_update(false);
    census_move(replace_profile);
}
