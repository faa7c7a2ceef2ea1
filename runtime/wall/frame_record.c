#include "runtime/wall/frame_record.h"

#include "include/format.h"
#include "runtime/sigsafe/store/stack_tree.h"
#include "runtime/sigsafe/unwind/rule_cache.h"
#include "runtime/sigsafe/unwind/rule_decode.h"
#include "runtime/sigsafe/unwind/unwind.h"

enum {
    LONGEST_PROLOGUE = 96,
    /* Saved registers and pushed arguments lie between the variables and the record. */
    NEAR = 12 * sizeof(uintptr_t),
    LARGEST_FRAME = 1 << 20,
};

static uintptr_t function_at(uintptr_t address)
{
    const struct module *module = module_find(address);
    struct rule scratch;
    return module && rule_cache_find(address, &scratch)->kind != RULE_NO_TABLE
               ? rule_decode_function(module, address)
               : 0;
}

struct frame_search frame_search_begin(uintptr_t pc, uintptr_t sp)
{
    uintptr_t function = function_at(pc);
    size_t variables =
        function ? arch_variables_size(as_pointer(function), MIN(pc - function, LONGEST_PROLOGUE))
                 : 0;
    return (struct frame_search){function, align_up(sp + variables, sizeof sp)};
}

enum likeness frame_search_weigh(const struct frame_search *search, uintptr_t address,
                                 const uintptr_t words[2])
{
    uintptr_t back = arch_strip_pointer(words[1]);
    bool is_chained = words[0] > address && words[0] - address < LARGEST_FRAME;
    if (back < FRAME_FIRST_ADDRESS)
        return RECORD_UNLIKE;
    if (!unwind_is_return_address(back)) /* The caller may be generated code. */
        return is_chained && !module_find(back) && back - address > LARGEST_FRAME &&
                       (!search->function || address - search->lowest <= NEAR)
                   ? RECORD_POSSIBLE
                   : RECORD_UNLIKE;
    if (!ARCH_CALL_PUSHES)
        return is_chained ? RECORD_POSSIBLE : RECORD_UNLIKE;
    uintptr_t target = arch_call_target(as_pointer(back));
    if (target && target == search->function)
        return RECORD_CERTAIN;
    /* A call of another function is stale, unless that jumped here; then it is where it should be.
     */
    bool is_of_another = target && search->function && function_at(target) == target;
    return !is_of_another || address - search->lowest <= NEAR ? RECORD_POSSIBLE : RECORD_UNLIKE;
}

bool frame_is_root(uintptr_t frame)
{
    struct rule scratch;
    return frame >= FRAME_FIRST_ADDRESS && rule_cache_find(frame, &scratch)->kind == RULE_ROOT;
}

uintptr_t frame_callee(uintptr_t return_address)
{
    uintptr_t target =
        unwind_is_return_address(return_address) ? arch_call_target(as_pointer(return_address)) : 0;
    return target ? target : MARK_LOST_FRAME;
}
