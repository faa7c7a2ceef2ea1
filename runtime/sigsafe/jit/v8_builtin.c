/* V8's built-in code is the longest stretch of its module that has no unwind tables. A copy of it
 * begins at a multiple of V8's page size, so the first bytes of such a page tell which part it is.
 */
#include <string.h>

#include "runtime/sigsafe/jit/v8.h"
#include "runtime/sigsafe/unwind/frame_table.h"

enum { V8_PAGE = 256 << 10, CODE_ALIGN = 32, COMPARED = 256, HASHED_WORDS = 4, TABLE_BITS = 8 };

static _Atomic uintptr_t builtins_start, builtins_end;

/* A hash of a page's first bytes, above 1 + their offset in the original, or else above 0. */
static _Atomic uint64_t pages[1 << TABLE_BITS];

static struct range longest_gap(const struct module *module)
{
    const struct frame_table *table = module ? frame_table_of(module) : nullptr;
    if (!table || table->count < 2)
        return (struct range){};
    const struct frame_entry *best = table->entries;
    for (const struct frame_entry *at = best + 1; at + 1 < table->entries + table->count; at++)
        if (at[1].start - at->start > best[1].start - best->start)
            best = at;
    struct range gap = {frame_table_start(module, best), frame_table_start(module, best + 1)};
    gap.end = MIN(gap.end, module_segment_at(module, gap.start, 1, PF_R | PF_X).end);
    return gap;
}

static struct range builtins(void)
{
    if (!builtins_end) {
        struct range gap = longest_gap(module_find(v8_layout.library));
        builtins_start = gap.start;
        builtins_end = MAX(gap.end, 1);
    }
    return (struct range){builtins_start, builtins_end};
}

static uint32_t search(struct range original, const uint64_t *page)
{
    for (uintptr_t at = align_up(original.start, CODE_ALIGN); range_holds(original, at, COMPARED);
         at += CODE_ALIGN)
        if (*(const uint64_t *)as_pointer(at) == *page &&
            memcmp(as_pointer(at), page, COMPARED) == 0)
            return (uint32_t)(at - original.start + 1);
    return 0;
}

uintptr_t v8_builtin_at(struct peek *peek, uintptr_t pc, bool is_generated)
{
    struct range original = builtins();
    if (!is_generated)
        return range_holds(original, pc, 1) ? pc : 0;
    uint64_t page[COMPARED / sizeof(uint64_t)];
    if (!peek_bytes(peek, align_down(pc, V8_PAGE), page, sizeof page))
        return 0;
    uint64_t hash = 1;
    for (size_t i = 0; i < HASHED_WORDS; i++)
        hash = (hash + page[i]) * HASH_FACTOR + (hash >> 32);
    _Atomic uint64_t *slot = &pages[hash_to_bits(hash, TABLE_BITS)];
    uint64_t entry = atomic_load_explicit(slot, memory_order_relaxed);
    if (entry >> 32 != hash >> 32) {
        entry = hash >> 32 << 32 | search(original, page);
        atomic_store_explicit(slot, entry, memory_order_relaxed);
    }
    return (uint32_t)entry ? original.start + (uint32_t)entry - 1 + pc % V8_PAGE : 0;
}
