/* libunwind steps once over made-up registers, each a tag in the top bits of a word. Every word
 * that it loads through a tag gets a new tag. The caller's registers then spell out the rule, and
 * libunwind has read no stack and taken no lock of the loader's. */
#include "runtime/sigsafe/unwind/rule_decode.h"

#include <errno.h>

#include "runtime/sigsafe/unwind/frame_table.h"
#include "runtime/sigsafe/unwind/signing.h"

enum { TAG_SHIFT = 56, FIRST_TAG = 0x80, FIRST_LOAD = BASE_UNKNOWN + 1, MAX_LOADS = 16 };

struct trial {
    const struct module *module;
    uintptr_t address;
    alignas(unw_word_t) struct frame_entry entry;
    struct range readable; /* the segment that was read last */
    struct signing_scan signing;
    bool found;
    size_t load_count;
    unw_word_t loads[MAX_LOADS]; /* the tagged addresses that were read */
};

THREAD_LOCAL bool rule_decode_is_active;

static struct libunwind unwind;
static _Atomic(unw_addr_space_t) space;

static unw_word_t tag(size_t base)
{
    return (unw_word_t)(FIRST_TAG + base) << TAG_SHIFT;
}

static bool is_tagged(unw_word_t value)
{
    return value >= tag(0) + (unw_word_t)INT32_MIN;
}

/* Splits a value into a tag and an offset. */
static struct place untag(unw_word_t value)
{
    unw_word_t base = ((value - (unw_word_t)INT32_MIN) >> TAG_SHIFT) - FIRST_TAG;
    int64_t offset = (int64_t)(value - tag(base));
    if (!is_tagged(value) || offset > INT32_MAX)
        return (struct place){.base = BASE_UNKNOWN};
    return (struct place){.offset = (int32_t)offset, .base = (uint16_t)base};
}

static int access_memory(unw_addr_space_t, unw_word_t address, unw_word_t *value, int write,
                         void *context)
{
    struct trial *trial = context;
    if (write)
        return -UNW_EINVAL;
    if (is_tagged(address)) {
        size_t load = 0;
        while (load < trial->load_count && trial->loads[load] != address)
            load++;
        if (load == MAX_LOADS)
            return -UNW_EINVAL;
        trial->loads[load] = address;
        trial->load_count = MAX(trial->load_count, load + 1);
        *value = tag(FIRST_LOAD + load);
        return 0;
    }
    if (address != (uintptr_t)&trial->entry &&
        !range_holds(trial->readable, address, sizeof *value)) {
        /* libunwind reads whole words, and a segment may end inside one. */
        struct range segment = module_segment_at(trial->module, address, 1, PF_R);
        trial->readable = (struct range){segment.start, align_up(segment.end, sizeof *value)};
        if (!range_holds(trial->readable, address, sizeof *value))
            return -UNW_EINVAL;
    }
    memcpy(value, as_pointer(address), sizeof *value);
    if (ARCH_SIGNS_RETURNS && trial->found)
        *value = signing_hide_marks(&trial->signing, address, *value);
    return 0;
}

static int access_register(unw_addr_space_t, unw_regnum_t number, unw_word_t *value, int write,
                           void *context)
{
    const struct trial *trial = context;
    if (write)
        return -UNW_EREADONLYREG;
    /* The pc is the first number past the ordinary registers. It is real: a PLT's rule reads it. */
    *value = number == ARCH_REGISTERS ? trial->address : tag((size_t)MIN(number, BASE_UNKNOWN));
    return 0;
}

static int find_procedure(unw_addr_space_t as, unw_word_t address, unw_proc_info_t *info,
                          int need_unwind_info, void *context)
{
    struct trial *trial = context;
    /* The entry is already found: through these accessors, a search would be most of the cost. */
    unw_dyn_info_t table = {
        .start_ip = trial->module->range.start,
        .end_ip = trial->module->range.end,
        .format = UNW_INFO_FORMAT_REMOTE_TABLE,
        .u.rti = {.segbase = trial->module->frame_table,
                  .table_len = 1,
                  .table_data = (uintptr_t)&trial->entry},
    };
    trial->found =
        unwind.dwarf_search_unwind_table(as, address, &table, info, need_unwind_info, context) == 0;
    if (ARCH_SIGNS_RETURNS && trial->found)
        trial->signing = signing_scan_begin(
            trial->module, table.u.rti.segbase + (uintptr_t)(intptr_t)trial->entry.description);
    return trial->found ? 0 : -UNW_EINVAL; /* not UNW_ENOINFO, on which libunwind starts guessing */
}

static void put_procedure(unw_addr_space_t, unw_proc_info_t *, void *)
{
}

static int no_dynamic_list(unw_addr_space_t, unw_word_t *list, void *)
{
    *list = 0;
    return -UNW_ENOINFO;
}

uintptr_t rule_decode_function(const struct module *module, uintptr_t address)
{
    const struct frame_entry *entry = frame_table_find(module, address);
    return entry ? frame_table_start(module, entry) : 0;
}

/* Where a value of the caller's came from; caller_sp is 0 when that is the value asked about. */
static struct place place_of(const struct trial *trial, unw_word_t value, unw_word_t caller_sp)
{
    struct place place = untag(value);
    if (place.base < FIRST_LOAD)
        return place;
    if (place.base >= FIRST_LOAD + trial->load_count)
        return (struct place){.base = BASE_UNKNOWN};
    unw_word_t address = trial->loads[place.base - FIRST_LOAD];
    /* Of sp, the offset applies after the load; the rule keeps it in `lowest`. */
    if (caller_sp && place.offset)
        return (struct place){.base = BASE_UNKNOWN};
    place = caller_sp ? untag(address - caller_sp + tag(BASE_CALLER_SP)) : (struct place){};
    if (place.base != BASE_CALLER_SP)
        place = untag(address);
    place.base = MIN(place.base, BASE_UNKNOWN);
    place.load = true;
    return place;
}

static bool is_saved_in_frame(struct place place)
{
    return place.load && place.base == BASE_CALLER_SP &&
           place.offset <= -(int32_t)sizeof(uintptr_t);
}

static bool is_saved_or_same(struct place place, unsigned number)
{
    return is_saved_in_frame(place) || (!place.load && place.base == number && !place.offset);
}

static void classify(struct rule *rule)
{
    rule->kind = RULE_GENERAL;
    if (!rule->sp.load && (rule->sp.base == ARCH_SP || rule->sp.base == ARCH_FP) &&
        is_saved_in_frame(rule->pc) && is_saved_or_same(rule->fp, ARCH_FP) &&
        is_saved_or_same(rule->aux, ARCH_AUX)) {
        rule->kind = RULE_PLAIN;
        rule->lowest = MIN(rule->pc.offset, MIN(rule->fp.offset, rule->aux.offset));
    }
}

static unw_word_t caller_value(unw_cursor_t *cursor, unw_regnum_t number)
{
    unw_word_t value = 0;
    return unwind.get_reg(cursor, number, &value) == 0 ? value : tag(BASE_UNKNOWN);
}

/* Where a table is beyond it, as one is that counts in SVE's vector length, libunwind reports a
 * step to the link register. Only then does it move the pc itself. */
static bool has_guessed(unw_cursor_t *cursor, const struct trial *trial)
{
    return !ARCH_CALL_PUSHES && caller_value(cursor, ARCH_REGISTERS) != trial->address;
}

/* On aarch64 the PLT pushes the link register for lazy binding, and glibc's table says where, but
 * leaves the push out of the frame's size. */
static void take_in_push(struct rule *rule)
{
    if (ARCH_CALL_PUSHES || rule->sp.load || !rule->pc.load || rule->pc.base != BASE_CALLER_SP ||
        rule->pc.offset != sizeof(uintptr_t))
        return;
    rule->sp.offset += 2 * (int32_t)sizeof(uintptr_t);
    rule->pc.offset -= 2 * (int32_t)sizeof(uintptr_t);
}

static void try_step(struct trial *trial, struct rule *rule)
{
    static unw_cursor_t cursor; /* 32 KiB on aarch64 */
    int stepped = unwind.init_remote(&cursor, space, trial) == 0 ? unwind.step(&cursor) : -1;
    if (stepped < 0 || !trial->found || has_guessed(&cursor, trial))
        return;
    if (stepped == 0) {
        rule->kind = RULE_ROOT;
        return;
    }
    unw_word_t sp = caller_value(&cursor, ARCH_SP);
    rule->sp = place_of(trial, sp, 0);
    rule->lowest = rule->sp.load ? untag(sp).offset : 0;
    unw_word_t pc = caller_value(&cursor, UNW_REG_IP);
    rule->pc = place_of(trial, pc, sp);
    if (range_holds(trial->module->range, pc, 1)) /* an old glibc's lock stubs are jumped to */
        rule->pc = (struct place){.base = BASE_PC, .offset = (int32_t)(pc - trial->address)};
    rule->fp = place_of(trial, caller_value(&cursor, ARCH_FP), sp);
    rule->aux = place_of(trial, caller_value(&cursor, ARCH_AUX), sp);
    take_in_push(rule);
    classify(rule);
}

static bool is_signal_return(const struct module *module, uintptr_t address)
{
    return module_segment_at(module, address, ARCH_SIGNAL_RETURN_SIZE, PF_R | PF_X).end &&
           arch_is_signal_return(as_pointer(address));
}

/* A coroutine's first frame "returns" to the first instruction of a function, which nobody called.
 */
static bool is_planted_return(const struct module *module, uintptr_t address)
{
    const struct frame_entry *next = frame_table_find(module, address);
    return next && frame_table_start(module, next) == address;
}

bool rule_decode(const struct module *module, uintptr_t address, struct rule *rule)
{
    *rule = (struct rule){.kind = RULE_NO_TABLE};
    /* The trampoline is about to be returned to, or is at the first or the second instruction. */
    if (is_signal_return(module, address + 1) || is_signal_return(module, address) ||
        is_signal_return(module, address + ARCH_SYSCALL_SIZE - ARCH_SIGNAL_RETURN_SIZE)) {
        rule->kind = RULE_SIGNAL;
        return true;
    }
    if (!space)
        return false;
    struct trial trial = {.module = module, .address = address};
    const struct frame_entry *entry = frame_table_find(module, address);
    if (entry) {
        trial.entry = frame_table_mend(module, entry);
        int saved_errno = errno; /* libunwind may map memory */
        rule_decode_is_active = true;
        try_step(&trial, rule);
        rule_decode_is_active = false;
        errno = saved_errno;
    }
    if (!trial.found && is_planted_return(module, address + 1))
        rule->kind = RULE_ROOT;
    return true;
}

bool rule_decode_init(const struct libunwind *library)
{
    static unw_accessors_t accessors = {
        .find_proc_info = find_procedure,
        .put_unwind_info = put_procedure,
        .get_dyn_info_list_addr = no_dynamic_list,
        .access_mem = access_memory,
        .access_reg = access_register,
    };
    unwind = *library;
    unw_addr_space_t created = unwind.create_addr_space(&accessors, 0);
    if (!created)
        return false;
    /* This is also libunwind's first use, on which it maps its pools. */
    rule_decode_is_active = true;
    unwind.set_caching_policy(created, UNW_CACHE_NONE);
    rule_decode_is_active = false;
    space = created;
    return true;
}
