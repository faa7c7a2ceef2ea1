/* Has libunwind read the unwind tables, and turns what it does into a rule. */
#ifndef PMUSHIM_UNWIND_RULE_DECODE_H
#define PMUSHIM_UNWIND_RULE_DECODE_H

#include <libunwind.h>

#include "runtime/sigsafe/unwind/module.h"
#include "runtime/sigsafe/unwind/rule.h"

/* libunwind's remote interface. It is loaded privately, so it is reached through pointers. */
struct libunwind {
    typeof(unw_create_addr_space) *create_addr_space;
    typeof(unw_set_caching_policy) *set_caching_policy;
    typeof(unw_init_remote) *init_remote;
    typeof(unw_step) *step;
    typeof(unw_get_reg) *get_reg;
    int (*dwarf_search_unwind_table)(unw_addr_space_t, unw_word_t, unw_dyn_info_t *,
                                     unw_proc_info_t *, int, void *);
};

/* Set while this thread is inside libunwind on our behalf, always with signals blocked. */
extern THREAD_LOCAL bool rule_decode_is_active;

/* Allocates, so no handler may call it. Returns false on failure. */
bool rule_decode_init(const struct libunwind *library);

/* Where the function that holds an address starts, if the address has a table; else any or 0. */
uintptr_t rule_decode_function(const struct module *module, uintptr_t address);

/* Works out the rule for an address. One thread at a time, with signals blocked. Returns false,
 * with a rule that is not to be kept, while libunwind is not loaded. */
bool rule_decode(const struct module *module, uintptr_t address, struct rule *rule);

#endif
