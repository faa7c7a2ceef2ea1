#include "runtime/sigsafe/unwind/frame_table.h"

enum { ENCODING_UDATA4 = 0x03, ENCODING_SDATA4 = 0x0b, ENCODING_DATAREL = 0x30 };

/* How a record of .eh_frame begins, in the usual encoding. One that is no function's has no parent.
 */
struct [[gnu::packed]] description {
    uint32_t length, parent;
    int32_t start; /* from its own address */
    uint32_t size;
};

const struct frame_table *frame_table_of(const struct module *module)
{
    const struct frame_table *table = as_pointer(module->frame_table);
    struct range segment = module_segment_at(module, module->frame_table, sizeof *table, PF_R);
    if (!table || !segment.end || table->version != 1 || table->count_encoding != ENCODING_UDATA4 ||
        (table->frames_encoding & 0x07) != ENCODING_UDATA4 ||
        table->entry_encoding != (ENCODING_DATAREL | ENCODING_SDATA4) ||
        !range_holds(segment, module->frame_table,
                     sizeof *table + table->count * sizeof *table->entries))
        return nullptr;
    return table;
}

const struct frame_entry *frame_table_find(const struct module *module, uintptr_t address)
{
    const struct frame_table *table = frame_table_of(module);
    if (!table)
        return nullptr;
    int64_t wanted = (int64_t)(address - module->frame_table);
    size_t low = 0;
    for (size_t high = table->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (table->entries[middle].start <= wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &table->entries[low - 1] : nullptr;
}

static bool begins_at(const struct description *description, uintptr_t start)
{
    uintptr_t base = (uintptr_t)description + offsetof(struct description, start);
    return description->parent && base + (uintptr_t)(intptr_t)description->start == start;
}

struct frame_entry frame_table_mend(const struct module *module, const struct frame_entry *entry)
{
    const struct frame_table *table = as_pointer(module->frame_table);
    uintptr_t start = frame_table_start(module, entry);
    uintptr_t at = module->frame_table + (uintptr_t)(intptr_t)entry->description;
    const struct description *description = as_pointer(at);
    struct range segment = module_segment_at(module, at, sizeof *description, PF_R);
    if (!segment.end || description->size || !begins_at(description, start))
        return *entry;
    if (entry > table->entries && entry[-1].start == entry->start)
        return frame_table_mend(module, entry - 1);
    for (; range_holds(segment, at, sizeof *description) && description->length;
         description = as_pointer(at += sizeof description->length + description->length))
        if (description->size && begins_at(description, start))
            return (struct frame_entry){entry->start, (int32_t)(at - module->frame_table)};
    return *entry;
}
