#include "runtime/sampling.h"

#include <sys/resource.h>

#include "runtime/bare_go.h"
#include "runtime/description.h"
#include "runtime/host.h"
#include "runtime/sigsafe/arch/arch.h"
#include "runtime/sigsafe/kernel/clock.h"
#include "runtime/sigsafe/kernel/descriptor.h"
#include "runtime/sigsafe/sample/handler.h"
#include "runtime/sigsafe/sample/ring_map.h"
#include "runtime/sigsafe/sched/wall.h"
#include "runtime/sigsafe/signals/action.h"
#include "runtime/sigsafe/text.h"

/* Before this, perf raised SIGTRAP at once, even inside a system call, which then gave EINTR. */
#define SAFE_TRAP_KERNEL HOST_KERNEL(6, 11)
constexpr uint64_t SHORTEST_CLOCK_PERIOD = 10 * NS_PER_US; /* the kernel's own floor */

enum { WALL_FREQUENCY = 199 }; /* of looks, unless the user gives a rate */
enum { TIMER_SHARE = 4 };      /* of the signals that the host's user may have queued */

static bool is_clock(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_SOFTWARE &&
           (attr->config == PERF_COUNT_SW_CPU_CLOCK || attr->config == PERF_COUNT_SW_TASK_CLOCK);
}

/* Tracepoints, breakpoints and probes fire seldom, so each firing is a sample, as in perf. */
static bool fires_singly(const struct event *event)
{
    return !event->hardware && event->attr.type != PERF_TYPE_SOFTWARE;
}

static uint64_t highest_frequency(void)
{
    char text[32];
    const char *at = text;
    descriptor_read_file("/proc/sys/kernel/perf_event_max_sample_rate", text, sizeof text);
    uint64_t highest = text_take_number(&at);
    return highest ? highest : UINT64_MAX;
}

static void set_rate(struct sampled_event *sampled, const struct event *event,
                     const struct settings *settings)
{
    struct perf_event_attr *attr = &sampled->attr;
    if (!attr->sample_period && settings->period && (is_clock(attr) || !settings->period_is_time)) {
        attr->sample_period = settings->period;
    } else if (!attr->sample_period && fires_singly(event) && !settings->rate_given) {
        attr->sample_period = 1;
    } else if (!attr->sample_period) {
        attr->freq = 1;
        attr->sample_freq =
            settings->period ? MAX(NS_PER_SECOND / settings->period, 1) : settings->frequency;
    }
    if (attr->freq && !is_clock(attr)) {
        uint64_t highest = highest_frequency();
        attr->sample_freq = MIN(attr->sample_freq, highest);
        attr->sample_type |= PERF_SAMPLE_PERIOD; /* With a fixed period it samples every event. */
    }
    sampled->described.frequency = attr->freq ? (uint32_t)attr->sample_freq : 0;
    if (is_clock(attr)) {
        uint64_t period = attr->freq ? NS_PER_SECOND / attr->sample_freq : attr->sample_period;
        attr->sample_period = MAX(period, SHORTEST_CLOCK_PERIOD);
        attr->freq = 0;
    }
    sampled->described.period = sampled->described.frequency ? 0 : attr->sample_period;
}

static void prepare(struct sampled_event *sampled, const struct event *event,
                    const struct settings *settings)
{
    struct perf_event_attr *attr = &sampled->attr;
    *attr = event->attr;
    attr->size = sizeof *attr;
    attr->disabled = attr->inherit = 0;
    attr->read_format = 0;
    attr->sample_type = PERF_SAMPLE_IP;
    set_rate(sampled, event, settings);
    if (plan.call_graph != CALL_GRAPH_NONE)
        attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
    attr->exclude_callchain_user = 1;
    attr->exclude_callchain_kernel = attr->exclude_kernel;
    if (plan.delivery == SOURCE_PERF_TRAP) {
        attr->sigtrap = attr->remove_on_exec = 1;
        attr->sig_data = SIGNAL_COOKIE;
    } else {
        attr->wakeup_events = 1;
    }
}

static enum cause try_once(const struct event *event, struct perf_event_attr *attr)
{
    struct perf_event_attr trial = *attr;
    struct ring ring = {};
    trial.disabled = 1;
    int error = ring_open(&ring, &trial);
    ring_close(&ring);
    return error == -ENOBUFS ? CAUSE_LOCKED_MEMORY
           : error           ? counter_cause(plan.sampled_list, event, error)
                             : CAUSE_NONE;
}

/* Settles for less precision, step by step. */
static enum cause try_precise(const struct event *event, struct perf_event_attr *attr)
{
    struct perf_event_attr trial = *attr;
    enum cause cause = try_once(event, &trial);
    while (cause == CAUSE_UNSUPPORTED && trial.precise_ip) {
        trial.precise_ip--;
        cause = try_once(event, &trial);
    }
    if (!cause)
        *attr = trial;
    return cause;
}

static void try_branch_stack(const struct event *event, struct perf_event_attr *attr)
{
    struct perf_event_attr trial = *attr;
    trial.sample_type |= PERF_SAMPLE_BRANCH_STACK;
    trial.branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK |
                               PERF_SAMPLE_BRANCH_NO_FLAGS | PERF_SAMPLE_BRANCH_NO_CYCLES;
    if (event->hardware && try_once(event, &trial) == CAUSE_NONE)
        *attr = trial;
}

/* Our own signal fires these, so each sample would bring on the next. */
static bool echoes(const struct event *event)
{
    return event->attr.type == PERF_TYPE_TRACEPOINT &&
           (strstr(event->name, "raw_syscalls:") || strstr(event->name, "_rt_sigreturn") ||
            strstr(event->name, "signal:signal_"));
}

static enum cause settle(struct sampled_event *sampled, const struct event *event)
{
    struct perf_event_attr *attr = &sampled->attr;
    if (event->flags & EVENT_MACHINE || echoes(event))
        return CAUSE_UNSUPPORTED;
    enum cause cause =
        plan.no_trap && !attr->exclude_kernel ? plan.no_trap : try_precise(event, attr);
    bool needs_user_mode = cause && (cause == CAUSE_PRIVILEGE || cause == plan.no_trap);
    if (needs_user_mode && !event->modes_given && !event->kernel_only) {
        attr->exclude_kernel = attr->exclude_hv = attr->exclude_callchain_kernel = 1;
        cause = try_precise(event, attr);
        sampled->described.flags |= cause ? 0 : EVENT_NARROWED;
    }
    if (!cause && plan.call_graph == CALL_GRAPH_LBR)
        try_branch_stack(event, attr);
    return cause;
}

static void claim_signals(bool uses_perf)
{
    if (host.is_bare_go) {
        plan.no_signals = CAUSE_RAW_SIGNALS;
        bare_go_follow_totals();
        return;
    }
    if (!filter_permits(SYS_REQUEST(SYS_rt_sigreturn)) ||
        !signal_claim(SIGNAL_TIMER, &sample_handler)) {
        plan.no_signals = CAUSE_SECCOMP;
        return;
    }
    if (uses_perf && plan.delivery == SOURCE_PERF_TRAP &&
        !signal_claim(SIGNAL_PERF, &sample_handler))
        plan.no_signals = CAUSE_SECCOMP;
    if (uses_perf && plan.delivery == SOURCE_PERF_SIGNAL)
        signal_claim_notifications();
    signal_action_adopt_earlier();
}

static void plan_wall(size_t index, const struct settings *settings)
{
    const struct perf_event_attr *own = &plan.sampled_list->events[index].attr;
    plan.has_wall = wall_prepare();
    plan.sampled[index].described.cause = plan.has_wall ? CAUSE_NONE : CAUSE_MEMORY;
    plan.wall = (unsigned)index;
    plan.wall_rate_given = settings->rate_given || own->sample_period;
    plan.wall_period = plan.wall_rate_given ? plan.sampled[index].attr.sample_period
                                            : NS_PER_SECOND / WALL_FREQUENCY;
}

static void plan_cpu(const struct settings *settings)
{
    bool outruns_timer = settings->rate_given &&
                         !(plan.sampled[plan.cpu].described.flags & EVENT_WALL) &&
                         plan.sampled[plan.cpu].attr.sample_period < plan.tick;
    plan.user_only_will_do = settings->source == SOURCE_CHOICE_PERF ||
                             (settings->source == SOURCE_CHOICE_AUTO && outruns_timer);
    plan.no_cpu_ring = settings->source == SOURCE_CHOICE_TIMER             ? CAUSE_SETTING
                       : !filter_permits(SYS_REQUEST(SYS_perf_event_open)) ? CAUSE_SECCOMP
                                                                           : plan.no_trap;
    plan.paces_cpu = !settings->rate_given && settings->source == SOURCE_CHOICE_AUTO &&
                     !plan.no_cpu_ring && arch_timers_are_costly();
}

void sampling_plan(const struct settings *settings, const struct event_list *events)
{
    plan.sampled_list = events;
    plan.sampled_count = MIN(events->count, FORMAT_MAX_SAMPLED);
    plan.call_graph = settings->call_graph;
    plan.max_stack = settings->max_stack;
    plan.has_intervals = settings->interval_ns;
    plan.tick = clock_tick();
    plan.timer_budget = sys_limit(RLIMIT_SIGPENDING) / TIMER_SHARE + 1;
    plan.no_trap = host.is_traced                   ? CAUSE_DEBUGGER
                   : host.kernel < SAFE_TRAP_KERNEL ? CAUSE_OLD_KERNEL
                                                    : CAUSE_NONE;
    plan.delivery = plan.no_trap ? SOURCE_PERF_SIGNAL : SOURCE_PERF_TRAP;
    plan.cpu = PLAN_NO_CPU;
    plan.records_switches = settings->sched && !host.is_bare_go;
    plan.sysfs = settings->sysfs;

    bool uses_perf = false;
    bool has_branches = false;
    for (size_t i = 0; i < plan.sampled_count; i++) {
        const struct event *event = &events->events[i];
        struct sampled_event *sampled = &plan.sampled[i];
        sampled->described = (struct format_event){.index = (uint16_t)i,
                                                   .cell = EVENT_NO_CELL,
                                                   .flags = event->flags | EVENT_SAMPLED,
                                                   .scale = event->scale};
        prepare(sampled, event, settings);
        if (event->kind == EVENT_KIND_CPU && plan.cpu == PLAN_NO_CPU) {
            plan.cpu = (int)i;
        } else if (event->kind == EVENT_KIND_WALL && !plan.has_wall && !host.is_bare_go) {
            plan_wall(i, settings);
        } else {
            sampled->described.cause =
                (uint16_t)(host.is_bare_go ? CAUSE_RAW_SIGNALS : settle(sampled, event));
            uses_perf |= !sampled->described.cause;
            plan.has_other_rings = true;
        }
        has_branches |= (sampled->attr.sample_type & PERF_SAMPLE_BRANCH_STACK) != 0;
    }
    if (plan.has_wall && plan.cpu == PLAN_NO_CPU)
        plan.cpu = (int)plan.wall;
    if (plan.cpu != PLAN_NO_CPU) {
        plan_cpu(settings);
        uses_perf |= settings->source != SOURCE_CHOICE_TIMER;
    }
    if (plan.call_graph == CALL_GRAPH_LBR && plan.sampled_count && !has_branches)
        description_add_problem(
            nullptr, "PMUSHIM_CALL_GRAPH: lbr needs a hardware event, such as cycles, on a CPU "
                     "with a branch stack; unwind tables were used instead");
    claim_signals(uses_perf);
}
