/* A module's .eh_frame_hdr: its functions that have unwind tables, in order of address. */
#ifndef PMUSHIM_UNWIND_FRAME_TABLE_H
#define PMUSHIM_UNWIND_FRAME_TABLE_H

#include "runtime/sigsafe/unwind/module.h"

/* In the one encoding that linkers write. */
struct frame_table {
    uint8_t version, frames_encoding, count_encoding, entry_encoding;
    int32_t frames;
    uint32_t count;
    struct frame_entry {
        int32_t start, description; /* from the table's address */
    } entries[];
};

/* Returns nullptr unless the module has one that can be read whole. */
const struct frame_table *frame_table_of(const struct module *module);

/* The last entry that starts at or before the address, or nullptr. */
const struct frame_entry *frame_table_find(const struct module *module, uintptr_t address);

/* An empty function, as clang makes of one that cannot be reached, shares its start with the next.
 * A linker may then put its entry last, or keep no other. This gives the next one's entry. */
struct frame_entry frame_table_mend(const struct module *module, const struct frame_entry *entry);

static inline uintptr_t frame_table_start(const struct module *module,
                                          const struct frame_entry *entry)
{
    return module->frame_table + (uintptr_t)(intptr_t)entry->start;
}

#endif
