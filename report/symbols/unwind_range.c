/* Finds the function around an address that has no symbol, from .eh_frame_hdr's sorted table. */
#include <dwarf.h>
#include <string.h>

#include "report/symbols/names.h"

/* As every linker writes it. Addresses are relative to the header. */
struct table_header {
    uint8_t version, frame_encoding, count_encoding, entry_encoding;
    int32_t frame;
    uint32_t count;
};

struct table_entry {
    int32_t start, description;
};

struct table {
    uint64_t address;
    const uint8_t *entries;
    size_t count;
};

static struct table find_table(Elf *elf)
{
    struct table_header header;
    GElf_Phdr segment;
    size_t size;

    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        const uint8_t *bytes =
            segment.p_type == PT_GNU_EH_FRAME ? binary_bytes(elf, segment.p_vaddr, &size) : nullptr;
        if (!bytes || size < sizeof header)
            continue;
        memcpy(&header, bytes, sizeof header);
        if (header.version == 1 && header.count_encoding == DW_EH_PE_udata4 &&
            header.entry_encoding == (DW_EH_PE_datarel | DW_EH_PE_sdata4) &&
            header.count <= (size - sizeof header) / sizeof(struct table_entry))
            return (struct table){segment.p_vaddr, bytes + sizeof header, header.count};
    }
    return (struct table){};
}

static void read_entry(const struct table *table, size_t index, uint64_t *start,
                       uint64_t *description)
{
    struct table_entry entry;

    memcpy(&entry, table->entries + index * sizeof entry, sizeof entry);
    *start = table->address + (uint64_t)(int64_t)entry.start;
    *description = table->address + (uint64_t)(int64_t)entry.description;
}

/* A description holds its length, its CIE, its start and its size. The last two have 4 bytes, or 8
 * in the large code model; the start, which the table also has, tells which. */
static uint64_t read_size(Elf *elf, uint64_t description, uint64_t start)
{
    uint32_t words[6] = {};
    size_t size;
    uint64_t field = description + 2 * sizeof *words;
    const uint8_t *bytes = binary_bytes(elf, description, &size);

    if (bytes)
        memcpy(words, bytes, size < sizeof words ? size : sizeof words);

    uint64_t wide = map_pair(words[3], words[2]);
    return wide == start - field || wide == start ? words[4] : words[3];
}

static void find_range(Elf *elf, const struct table *table, struct place *place)
{
    size_t low = 0, high = table->count;
    uint64_t start, description;

    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        read_entry(table, middle, &start, &description);
        *(start <= place->address ? &low : &high) = middle;
    }
    read_entry(table, low, &start, &description);

    uint64_t size = read_size(elf, description, start);
    /* An empty function's entry may hide that of the one which shares its start. */
    if (!size && low + 1 < table->count) {
        read_entry(table, low + 1, &size, &description);
        size -= start;
    }
    if (place->address - start < size) {
        place->start = start;
        place->size = size;
    }
}

void names_from_unwind_table(struct names *names, Elf *elf)
{
    struct table table = find_table(elf);

    VEC_EACH (place, &names->places)
        if (table.count && !place->size)
            find_range(elf, &table, place);
}
