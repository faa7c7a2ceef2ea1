#include "runtime/sigsafe/kernel/filter.h"

#include "runtime/sigsafe/arch/arch.h"
#include "runtime/sigsafe/kernel/bpf.h"

enum {
    MAX_FILTERS = 63,  /* the next has no instructions, and so forbids everything */
    MAX_STEPS = 16384, /* four filters of the greatest length */

};

static const struct filter_ban *bans;
static uint64_t banned;
static struct sock_filter steps[MAX_STEPS];
static struct {
    size_t first, length;
} copies[MAX_FILTERS + 1];
static size_t copy_count, step_count;

static _Atomic filter_set on_any_thread, on_all_threads;
static THREAD_LOCAL filter_set own;
static THREAD_LOCAL bool own_is_known;

bool filter_set_permits(filter_set filters, const struct sys_request *request)
{
    struct seccomp_data call = {.nr = (int)request->number,
                                .arch = ARCH_AUDIT,
                                .instruction_pointer = (uintptr_t)sys_invoke};
    memcpy(call.args, request->argument, sizeof call.args);
    for (; filters; filters &= filters - 1) {
        int index = __builtin_ctzll(filters);
        uint32_t verdict = bpf_run(steps + copies[index].first, copies[index].length, &call);
        verdict &= SECCOMP_RET_ACTION_FULL;
        if (verdict != SECCOMP_RET_ALLOW && verdict != SECCOMP_RET_LOG)
            return false;
    }
    return true;
}

bool filter_permits(const struct sys_request *request)
{
    for (uint64_t left = banned; left; left &= left - 1) {
        const struct filter_ban *ban = &bans[__builtin_ctzll(left)];
        long difference = request->argument[ban->argument] ^ ban->request.argument[ban->argument];
        if (request->number == ban->request.number && !((uint32_t)difference & ban->bits))
            return false;
    }
    /* Until there is a filter this reads nothing thread-local, which a Go host may have taken. */
    return !on_any_thread || filter_set_permits(filter_own(), request);
}

void filter_ban(const struct filter_ban *table, uint64_t chosen)
{
    bans = table;
    banned = chosen;
}

filter_set filter_copy(const struct sock_fprog *program)
{
    size_t size = program->len * sizeof *steps;
    for (size_t i = 0; i < copy_count; i++)
        if (copies[i].length == program->len &&
            !memcmp(steps + copies[i].first, program->filter, size))
            return UINT64_C(1) << i;
    if (copy_count == MAX_FILTERS || program->len > MAX_STEPS - step_count)
        return UINT64_C(1) << MAX_FILTERS;
    memcpy(steps + step_count, program->filter, size);
    copies[copy_count].first = step_count;
    copies[copy_count].length = program->len;
    step_count += program->len;
    return UINT64_C(1) << copy_count++;
}

filter_set filter_add(filter_set filters, bool all_threads)
{
    filter_inherit(filter_own());
    on_any_thread |= filters;
    if (all_threads) {
        filters |= own; /* The kernel gives every thread all of this one's filters. */
        return filters & ~atomic_fetch_or(&on_all_threads, filters);
    }
    filters &= ~own;
    own |= filters;
    return filters;
}

void filter_withdraw(filter_set filters, bool all_threads)
{
    if (all_threads)
        on_all_threads &= ~filters;
    else
        own &= ~filters;
}

filter_set filter_own(void)
{
    return own_is_known ? own | on_all_threads : on_any_thread;
}

void filter_inherit(filter_set filters)
{
    own = filters;
    own_is_known = true;
}
