#include "runtime/launch.h"

#include <alloca.h>

#include "runtime/environment.h"
#include "runtime/process.h"
#include "runtime/sigsafe/kernel/identity.h"
#include "runtime/sigsafe/kernel/usage.h"
#include "runtime/sigsafe/sample/sampler.h"
#include "runtime/sigsafe/sample/totals.h"
#include "runtime/sigsafe/signals/claim.h"
#include "runtime/sigsafe/store/store.h"
#include "runtime/threads.h"

struct launch_loan launch_begin(void)
{
    if (!signals_claimed || signal_mask_is_borrower())
        return (struct launch_loan){};
    signal_claim_lend_ignored();
    return (struct launch_loan){true, signal_mask_reveal()};
}

void launch_end(struct launch_loan *loan)
{
    if (!loan->is_open)
        return;
    signal_claim_take_back();
    signal_mask_conceal(loan->revealed);
}

/* The copy is on the stack, as a child of vfork has no other place. */
static long call_with(launch_route *route, const void *call, char *const *envp,
                      const struct inheritance *inheritance)
{
    char state[ENVIRONMENT_STATE_SIZE];
    char **room = alloca(environment_room(envp) * sizeof *room);

    return route(call, environment_for_child(envp, inheritance, room, state));
}

long launch_spawn(launch_route *route, const void *call, char *const *envp)
{
    if (!process_is_measured() && !process_is_passed_over())
        return route(call, envp);
    struct launch_loan loan = launch_begin();
    struct inheritance inheritance = environment_legacy();
    long result = call_with(route, call, envp, &inheritance);
    launch_end(&loan);
    return result;
}

/* The kernel's counts run on across an exec, so the next image is told where this one stopped. */
static void end_image(struct inheritance *inheritance)
{
    signal_set mask = signals_block();
    if (this_thread)
        sampler_stop(this_thread);
    process_end(ENDING_EXEC);
    inheritance->heir = (uint64_t)identity_pid();
    inheritance->is_first = process_is_first();
    if (store_has_file()) {
        usage_of_this_thread(&inheritance->thread_before);
        usage_of_process(&inheritance->process_before);
    } else { /* The next image accounts for this one. */
        inheritance->thread_before = this_thread ? this_thread->before : (struct format_usage){};
        inheritance->process_before = totals_process_base();
    }
    if (signals_claimed)
        signal_discard_ours(
            signals_claimed |
            (this_thread && this_thread->sampler.on_spare_signal ? SIGNAL_BIT(SIGNAL_SPARE) : 0));
    signals_restore(mask);
}

/* What a program that is left out has used is not the next one's. It may be a child, of any kind.
 */
static long exec_passed_over(launch_route *route, const void *call, char *const *envp)
{
    struct inheritance inheritance = environment_legacy();
    inheritance.heir = (uint64_t)sys_call(SYS_getpid);
    inheritance.is_first = process_is_first() && !identity_of_borrower();
    usage_of_this_thread(&inheritance.thread_before);
    usage_of_process(&inheritance.process_before);
    return call_with(route, call, envp, &inheritance);
}

long launch_exec(launch_route *route, const void *call, char *const *envp)
{
    if (process_is_passed_over())
        return exec_passed_over(route, call, envp);
    if (!process_is_ours())
        return launch_spawn(route, call, envp);
    struct inheritance inheritance = environment_legacy();
    end_image(&inheritance);
    struct launch_loan loan = launch_begin();
    long result = call_with(route, call, envp, &inheritance);
    launch_end(&loan);
    process_resume();
    threads_resume_sampling();
    return result;
}
