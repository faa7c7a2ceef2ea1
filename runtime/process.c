#include "runtime/process.h"

#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "config/load.h"
#include "config/programs.h"
#include "runtime/confinement.h"
#include "runtime/description.h"
#include "runtime/environment.h"
#include "runtime/generated.h"
#include "runtime/host.h"
#include "runtime/libc.h"
#include "runtime/notice.h"
#include "runtime/output.h"
#include "runtime/peers.h"
#include "runtime/sampling.h"
#include "runtime/sigsafe/arch/arch.h"
#include "runtime/sigsafe/kernel/clock.h"
#include "runtime/sigsafe/kernel/descriptor.h"
#include "runtime/sigsafe/kernel/identity.h"
#include "runtime/sigsafe/kernel/usage.h"
#include "runtime/sigsafe/region/direct.h"
#include "runtime/sigsafe/region/mistakes.h"
#include "runtime/sigsafe/region/region.h"
#include "runtime/sigsafe/sample/census.h"
#include "runtime/sigsafe/sample/rotation.h"
#include "runtime/sigsafe/sample/sampler.h"
#include "runtime/sigsafe/sample/scope.h"
#include "runtime/sigsafe/sample/totals.h"
#include "runtime/sigsafe/signals/claim.h"
#include "runtime/sigsafe/store/module_record.h"
#include "runtime/sigsafe/store/place.h"
#include "runtime/sigsafe/store/store.h"
#include "runtime/sigsafe/unwind/module.h"
#include "runtime/sigsafe/unwind/rule_cache.h"
#include "runtime/sigsafe/unwind/unloading.h"
#include "runtime/threads.h"
#include "runtime/unwinder.h"
#include "runtime/watcher.h"

static atomic_bool started, measured, exiting;
static bool is_first, passed_over;
static struct settings settings;
static struct event_list counted, sampled;
static const struct problem_sink problems = {description_add_problem, nullptr};
static THREAD_LOCAL int fork_depth;
static THREAD_LOCAL bool is_spawning;

static void begin_profile(uint32_t flags)
{
    uint64_t now = clock_realtime();
    place_prepare_profile(flags & PROCESS_FORKED, now);
    store_begin(now, flags);
    rotation_plan(settings.rotate_ns, now);
    scope_begin();
    description_store(&settings);
    generated_begin(&settings);
    census_begin();
}

static void read_events(void)
{
    event_list_counted(&counted, &settings, &problems);
    event_list_sampled(&sampled, &settings, &problems);
    direct_ask_for_access(&counted);
    event_names_release();
}

/* dlopen must wait until libc is ready, which it is not yet in a program's preinit functions. */
static void load_libraries(void)
{
    static bool loaded;
    if (loaded || !environ)
        return;
    loaded = true;
    host_find_clock();
    bool needs_tables = plan.sampled_count && !plan.no_signals &&
                        plan.call_graph != CALL_GRAPH_NONE &&
                        (plan.call_graph != CALL_GRAPH_FP || plan.has_wall);
    if (needs_tables && !unwinder_load())
        description_store_problem("libunwind could not be loaded, so stacks follow frame pointers "
                                  "only; keep pmushim-lib/ beside libpmushim.so, or install "
                                  "libunwind8");
}

static void start_measuring(char *const *envp)
{
    struct inheritance inherited = environment_inheritance(envp);
    host_read_status();
    confinement_learn_inherited(&inherited.confinement);
    uint64_t faults = usage_minor_faults();
    identity_adopt();
    environment_check_heir(&inherited);
    host_inspect();
    is_first = !inherited.is_descendant || inherited.is_first;
    settings_load(&settings, envp, host.executable, &problems);
    peers_find(envp);
    output_choose(&settings);
    scope_plan(&settings, inherited.launch);
    if (!settings_want_program(&settings, host.executable, host.command)) {
        passed_over = true;
        if (!inherited.is_descendant && !peers.rank)
            notice_problems();
        return;
    }
    plan.paused &= !host.is_bare_go; /* nothing would end the pause */
    read_events();

    signal_set mask = signals_block();
    totals_set_process_base(&inherited.process_before);
    sampling_plan(&settings, &sampled);
    struct thread *thread = threads_prepare_first(&counted);
    begin_profile(is_first ? PROCESS_FIRST : 0);
    if (is_first && !peers.local_rank) /* again after an exec, which closes them */
        census_count_machine();
    watcher_plan(settings.interval_ns, inherited.origin);
    load_libraries();
    measured = true;
    signals_restore(threads_begin_first(thread, &inherited.thread_before, mask));
    if (thread && faults)
        totals_disown_faults(thread, minus_or_zero(usage_minor_faults(), faults + store_faults));
    if (!inherited.is_descendant && !peers.rank)
        notice_problems();
}

void process_start(void)
{
    /* In a setuid program, our settings would come from somebody with fewer rights. */
    if (atomic_exchange(&started, true) || getauxval(AT_SECURE))
        return;
    int saved_errno = errno;
    uint64_t float_state = arch_float_state();
    start_measuring(environment_of_host());
    arch_set_float_state(float_state);
    errno = saved_errno;
}

/* Only after libc's own fork is it safe to start a thread. */
static void after_whole_fork_in_child(void)
{
    if (is_spawning)
        return;
    process_after_fork_in_child();
    watcher_start();
}

void process_set_spawning(bool spawning)
{
    is_spawning = spawning;
}

void process_watch_forks(void)
{
    static atomic_bool watching;
    if (!atomic_exchange(&watching, true))
        libc_at_fork(process_before_fork, process_after_fork_in_parent, after_whole_fork_in_child,
                     nullptr);
}

void process_finish_start(void)
{
    int saved_errno = errno;
    if (measured || passed_over)
        environment_export(&settings);
    if (!measured)
        return;
    libc_at_exit(process_exit);
    process_watch_forks();
    if (is_first && !settings.quiet)
        notice_prepare();
    signal_set mask = signals_block();
    load_libraries();
    signals_restore(mask);
    generated_finish_start();
    watcher_start();
    errno = saved_errno;
}

bool process_is_measured(void)
{
    return measured;
}

bool process_is_passed_over(void)
{
    return passed_over;
}

bool process_is_ours(void)
{
    return measured && !identity_of_borrower();
}

bool process_is_first(void)
{
    return is_first;
}

static void store_final_totals(void *argument)
{
    enum ending ending = *(enum ending *)argument;
    scope_end();
    generated_end();
    census_update(true);
    if (ending == ENDING_EXIT)
        census_end_others();
    totals_update_process();
    store_end(ending);
}

void process_end(enum ending ending)
{
    call_on_our_stack(store_final_totals, &ending);
}

void process_resume(void)
{
    store_end(ENDING_NONE);
    plan.ended = exiting;
}

void process_exit(void)
{
    if (!process_is_ours() || atomic_exchange(&exiting, true))
        return;
    signal_set mask = signals_block();
    process_end(ENDING_EXIT);
    if (is_first && !settings.quiet && !peers.rank)
        notice_at_exit();
    signals_restore(mask);
}

void process_cancel_exit(void)
{
    if (process_is_ours() && atomic_exchange(&exiting, false))
        process_resume();
}

/* A handler of the host's may fork while its thread is already in fork. */
void process_before_fork(void)
{
    if (!measured || fork_depth++)
        return;
    signal_set mask = signals_block();
    generated_before_fork();
    descriptor_await_brief();
    rule_cache_before_fork();
    signals_restore(mask);
}

void process_after_fork_in_parent(void)
{
    if (!measured || !fork_depth || --fork_depth)
        return;
    signal_set mask = signals_block();
    rule_cache_after_fork();
    signals_restore(mask);
}

static void begin_forked_profile(void *)
{
    begin_profile(PROCESS_FORKED);
}

void process_after_fork_in_child(void)
{
    if (!measured)
        return;
    sys_after_fork();
    signal_set mask = signals_block();
    fork_depth = 0;
    rule_cache_after_fork();
    module_after_fork();
    unloading_after_fork();
    region_after_fork();
    mistakes_after_fork();
    descriptor_after_fork();
    signal_claim_after_fork();
    sampler_after_fork(this_thread);
    confinement_after_fork();
    watcher_after_fork();
    is_first = false;
    plan.ended = false;
    exiting = false;
    totals_set_process_base(&(struct format_usage){});
    threads_after_fork();
    store_after_fork();
    identity_adopt();
    call_on_our_stack(begin_forked_profile, nullptr);
    signals_restore(threads_begin_forked(mask));
}

void process_before_confinement(void)
{
    if (!process_is_ours())
        return;
    signal_set mask = signals_block();
    store_pin();
    call_on_our_stack(module_record_stamp_all, nullptr);
    signals_restore(mask);
}

void process_after_unload(void)
{
    if (!measured)
        return;
    signal_set mask = signals_block();
    rule_cache_forget_unloaded();
    signals_restore(mask);
}
