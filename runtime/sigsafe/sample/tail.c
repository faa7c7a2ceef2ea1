#include "runtime/sigsafe/sample/tail.h"

#include "runtime/sigsafe/sample/sampler.h"

enum {
    KIND_BITS = 9,
    /* More than this is no tail, but time in which sampling failed; the report shows it as such. */
    LONGEST_TAIL_TICKS = 4,
};

/* Most threads shorter than a tick are never sampled, and on a busy machine fewer still than chance
 * would have it. Their time is kept for the next short thread of their kind that is. */
static struct kind {
    _Atomic uint64_t key;
    _Atomic uint64_t unsampled;
} kinds[1 << KIND_BITS];

/* A runtime starts all its threads in one routine, so length, to a power of two, counts too. */
static struct kind *kind_of(const void *routine, uint64_t used)
{
    uint64_t key = (uintptr_t)routine << 8 | (uint64_t)__builtin_clzll(used | 1);
    size_t first = hash_to_bits(key, KIND_BITS);
    for (size_t i = 0; routine && i < COUNT_OF(kinds); i++) {
        struct kind *kind = &kinds[(first + i) % COUNT_OF(kinds)];
        uint64_t found = 0;
        if (atomic_compare_exchange_strong(&kind->key, &found, key) || found == key)
            return kind;
    }
    return nullptr;
}

uint64_t tail_settle(const struct thread *thread)
{
    const struct format_thread *record = thread->record;
    uint64_t longest = LONGEST_TAIL_TICKS * plan.tick;
    uint64_t used = thread->sampler.earlier +
                    minus_or_zero(record->usage.value[USAGE_CPU_NS], record->cpu_before);
    uint64_t owed = minus_or_zero(used, thread->sampler.total);
    if (plan.cpu == PLAN_NO_CPU || record->source == SOURCE_NONE ||
        record->flags & THREAD_USER_ONLY || sampler_timer_period() > plan.tick ||
        owed > longest + thread->sampler.rings[plan.cpu].period)
        return 0;
    struct kind *kind = used <= longest ? kind_of(thread->start.call.function, used) : nullptr;
    if (!thread->sampler.total) {
        if (kind)
            kind->unsampled += used;
        return 0;
    }
    /* A short process knows of no others. It met a tick in proportion to its length, so to count it
     * as a whole tick makes up for those that did not. */
    if (kind)
        owed += atomic_exchange(&kind->unsampled, 0);
    else if (thread->sampler.met_tick)
        owed += minus_or_zero(plan.tick, MAX(used, thread->sampler.total));
    return owed >= sampler_timer_period() / 2 ? owed : 0;
}

void tail_after_fork(void)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i].unsampled)
            kinds[i].unsampled = 0;
}
