#include "runtime/wall/frame_record.h"

#include "include/format.h"
#include "runtime/sigsafe/store/stack_tree.h"
#include "runtime/sigsafe/unwind/rule_cache.h"
#include "runtime/sigsafe/unwind/rule_decode.h"
#include "runtime/sigsafe/unwind/unwind.h"

enum {
    LONGEST_PROLOGUE = 96,
    LONGEST_FUNCTION = 16 << 10,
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
    if (!function)
        return (struct frame_search){0, sp, false};
    const uint8_t *code = as_pointer(function);
    size_t variables = arch_variables_size(code, MIN(pc - function, LONGEST_PROLOGUE));
    return (struct frame_search){function, align_up(sp + variables, sizeof sp),
                                 !arch_varies_frame(code, MIN(pc - function, LONGEST_FUNCTION))};
}

enum likeness frame_search_weigh(const struct frame_search *search, uintptr_t address,
                                 const uintptr_t words[2])
{
    uintptr_t back = arch_strip_pointer(words[1]);
    bool is_chained = words[0] > address && words[0] - address < LARGEST_FRAME;
    bool is_in_place = search->is_near && address - search->lowest <= NEAR;
    enum likeness by_place = is_in_place ? RECORD_LIKELY : RECORD_POSSIBLE;
    if (back < FRAME_FIRST_ADDRESS)
        return RECORD_UNLIKE;
    if (!unwind_is_return_address(back)) /* The caller may be generated code. */
        return is_chained && !module_find(back) && back - address > LARGEST_FRAME ? by_place
                                                                                  : RECORD_UNLIKE;
    uintptr_t target = arch_call_target(as_pointer(back));
    if (target && target == search->function)
        return RECORD_CERTAIN;
    /* A call of another function is stale, unless that jumped here, or this one has no record. */
    bool is_of_another = target && search->function && function_at(target) == target;
    if (!ARCH_CALL_PUSHES && !is_chained)
        return RECORD_UNLIKE;
    return is_of_another && !is_in_place ? RECORD_UNLIKE : by_place;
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
