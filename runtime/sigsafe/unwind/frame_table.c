#include "runtime/sigsafe/unwind/frame_table.h"

enum { ENCODING_UDATA4 = 0x03, ENCODING_SDATA4 = 0x0b, ENCODING_DATAREL = 0x30 };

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
