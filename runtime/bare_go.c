#include "runtime/bare_go.h"

#include "runtime/sigsafe/sample/sampler.h"
#include "runtime/sigsafe/sample/totals.h"
#include "runtime/sigsafe/signals/claim.h"

/* Nothing that this reaches may be thread-local. */
static void on_tick(siginfo_t *, ucontext_t *)
{
    totals_update_process();
}

/* Go leaves libc's reserved signals alone, and retries whatever a signal interrupts. */
void bare_go_follow_totals(void)
{
    static const struct signal_client client = {.on_ours = on_tick};
    if (signal_claim_spare(&client))
        sampler_start_process_timer();
}
