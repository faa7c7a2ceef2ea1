/* Keeps one small rule for each address, so that unwind tables are decoded once. */
#ifndef PMUSHIM_UNWIND_RULE_CACHE_H
#define PMUSHIM_UNWIND_RULE_CACHE_H

#include "runtime/sigsafe/common.h"
#include "runtime/sigsafe/unwind/rule.h"

enum { RULE_CACHE_BITS = 15, RULE_INDEX_BITS = 16, RULE_CAPACITY = 4096 };

/* Added to an instruction's address, asks for the rule that read_ahead gives there. Only x86-64 has
 * that reader, and this bit to spare. */
#define RULE_FROM_CODE ((uint64_t)ARCH_CALL_PUSHES << 47)

/* An entry is an address above a rule's index: one word, so that readers need no lock. */
extern _Atomic uint64_t rule_cache_entries[1 << RULE_CACHE_BITS];
extern struct rule rule_cache_rules[RULE_CAPACITY];

const struct rule *rule_cache_fill(uintptr_t address, struct rule *scratch);

/* Returns nullptr if the cache lacks it. */
static inline const struct rule *rule_cache_recall(uintptr_t address)
{
    /* Acquire: pairs with the store in rule_cache_fill, which comes after the rule's. */
    uint64_t entry = atomic_load_explicit(
        &rule_cache_entries[hash_to_bits(address, RULE_CACHE_BITS)], memory_order_acquire);
    return entry >> RULE_INDEX_BITS == address ? &rule_cache_rules[(uint16_t)entry] : nullptr;
}

/* Returns the rule for an address, which may be left in scratch. Signals must be blocked. */
static inline const struct rule *rule_cache_find(uintptr_t address, struct rule *scratch)
{
    const struct rule *rule = rule_cache_recall(address);
    return rule ? rule : rule_cache_fill(address, scratch);
}

/* Call after a library may have been unloaded. Signals must be blocked. */
void rule_cache_forget_unloaded(void);

/* These bracket a fork, so that libunwind's own locks are free in the child. */
void rule_cache_before_fork(void);
void rule_cache_after_fork(void);

#endif
