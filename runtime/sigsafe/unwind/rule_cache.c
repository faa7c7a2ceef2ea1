#include "runtime/sigsafe/unwind/rule_cache.h"

#include "runtime/sigsafe/kernel/lock.h"
#include "runtime/sigsafe/unwind/read_ahead.h"
#include "runtime/sigsafe/unwind/rule_decode.h"

enum { INDEX_BITS = 13 };
static_assert(RULE_CAPACITY < 1 << INDEX_BITS, "the index always has a free slot");

_Atomic uint64_t rule_cache_entries[1 << RULE_CACHE_BITS];
struct rule rule_cache_rules[RULE_CAPACITY];

static struct lock lock; /* over libunwind, and over adding rules */
static uint16_t by_content[1 << INDEX_BITS];
static uint16_t rule_count = 1; /* 0 marks a free slot */
static THREAD_LOCAL bool forking;

/* Programs have very many addresses but few different rules. Returns 0 if there is no room. */
static uint16_t intern(const struct rule *rule)
{
    uint64_t words[sizeof *rule / sizeof(uint64_t)];
    uint64_t hash = 0;
    memcpy(words, rule, sizeof words);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        hash = (hash ^ words[i] ^ hash >> 32) * HASH_FACTOR;
    size_t slot = hash_to_bits(hash, INDEX_BITS);
    while (by_content[slot] && memcmp(&rule_cache_rules[by_content[slot]], rule, sizeof *rule) != 0)
        slot = (slot + 1) % COUNT_OF(by_content);
    if (!by_content[slot] && rule_count < RULE_CAPACITY) {
        rule_cache_rules[rule_count] = *rule;
        by_content[slot] = rule_count++;
    }
    return by_content[slot];
}

static bool make_rule(const struct module *module, uintptr_t address, struct rule *rule)
{
    if (!(address & RULE_FROM_CODE))
        return rule_decode(module, address, rule);
    address &= ~RULE_FROM_CODE;
    /* Go switches stacks as it likes, and has frame pointers. */
    bool is_legible = ARCH_CALL_PUSHES && !module_is_go(module);
    *rule = read_ahead(is_legible ? module_segment_at(module, address, 1, PF_R | PF_X)
                                  : (struct range){},
                       address);
    return true;
}

const struct rule *rule_cache_fill(uintptr_t address, struct rule *scratch)
{
    /* Generated code is not cached: a library may be loaded where it was. */
    const struct module *module = module_find(address & ~RULE_FROM_CODE);
    *scratch = (struct rule){.kind = module ? RULE_BUSY : RULE_NO_TABLE};
    if (!module || !(forking || lock_take(&lock)))
        return scratch;
    bool lasting = make_rule(module, address, scratch);
    uint16_t index = lasting && address >> (64 - RULE_INDEX_BITS) == 0 ? intern(scratch) : 0;
    if (index)
        atomic_store_explicit(&rule_cache_entries[hash_to_bits(address, RULE_CACHE_BITS)],
                              address << RULE_INDEX_BITS | index, memory_order_release);
    if (!forking)
        lock_give(&lock);
    return scratch;
}

void rule_cache_forget_unloaded(void)
{
    if (!module_forget_unloaded())
        return;
    for (size_t i = 0; i < COUNT_OF(rule_cache_entries); i++)
        if (atomic_load_explicit(&rule_cache_entries[i], memory_order_relaxed))
            atomic_store_explicit(&rule_cache_entries[i], 0, memory_order_relaxed);
}

/* fork goes on to wait for malloc's locks, which an interrupted thread may hold: so nobody may
 * wait for ours meanwhile. The forking thread's own samples go on using it. */
void rule_cache_before_fork(void)
{
    forking = lock_take_and_close(&lock);
}

void rule_cache_after_fork(void)
{
    if (forking) {
        forking = false;
        lock_give(&lock);
    }
}
