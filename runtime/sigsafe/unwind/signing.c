#include "runtime/sigsafe/unwind/signing.h"

#include <string.h>

enum { NEGATE_RA_STATE = 0x2d, PACKED_SHIFT = 6, PACKED_OFFSET = 2 };

/* What follows each opcode: so many bytes, a number in LEB128, or a block after its length. */
static const char *const operands[1 << PACKED_SHIFT] = {
    [0x01] = "4",  [0x02] = "1",  [0x03] = "2",  [0x04] = "4",  [0x05] = "nn", [0x06] = "n",
    [0x07] = "n",  [0x08] = "n",  [0x09] = "nn", [0x0c] = "nn", [0x0d] = "n",  [0x0e] = "n",
    [0x0f] = "b",  [0x10] = "nb", [0x11] = "nn", [0x12] = "nn", [0x13] = "n",  [0x14] = "nn",
    [0x15] = "nn", [0x16] = "nb", [0x2e] = "n",  [0x2f] = "nn",
};

static uint8_t take_byte(struct range *rest)
{
    return rest->start < rest->end ? *(const uint8_t *)as_pointer(rest->start++) : 0;
}

static uint64_t take_number(struct range *rest)
{
    uint64_t number = 0;
    for (unsigned shift = 0, byte = 0x80; byte & 0x80; shift += 7) {
        byte = take_byte(rest);
        number |= (uint64_t)(byte & 0x7f) << shift % 64;
    }
    return number;
}

static void skip(struct range *rest, const char *fields)
{
    for (; fields && *fields; fields++) {
        uint64_t size = *fields > '9' ? take_number(rest) : (uint64_t)(*fields - '0');
        if (*fields != 'n')
            rest->start += MIN(size, rest->end - rest->start);
    }
}

static uint8_t take_opcode(struct range *rest)
{
    uint8_t opcode = take_byte(rest);
    unsigned packed = opcode >> PACKED_SHIFT;
    skip(rest, !packed ? operands[opcode] : packed == PACKED_OFFSET ? "n" : "");
    return opcode;
}

/* What follows an entry's length and its link, or an empty range. */
static struct range body_of(const struct module *module, uintptr_t entry, uint32_t *link)
{
    uint32_t head[2];
    struct range segment = module_segment_at(module, entry, sizeof head, PF_R);
    if (!segment.end)
        return segment;
    memcpy(head, as_pointer(entry), sizeof head);
    *link = head[1];
    struct range body = {entry + sizeof head, entry + sizeof *head + head[0]};
    return body.start <= body.end && body.end <= segment.end ? body : (struct range){};
}

struct signing_scan signing_scan_begin(const struct module *module, uintptr_t description)
{
    uint32_t link = 0;
    struct range own = body_of(module, description, &link);
    struct range shared = body_of(module, description + sizeof link - link, &link);
    skip(&shared, "1"); /* the version */
    if (take_byte(&shared) != 'z')
        return (struct signing_scan){};
    while (take_byte(&shared))
        continue;
    skip(&shared, "nnnb"); /* two alignments, the return register, the augmentation */
    skip(&own, "44b");     /* the function's start and size, the augmentation */
    return (struct signing_scan){{shared, own}};
}

uint64_t signing_hide_marks(struct signing_scan *scan, uintptr_t address, uint64_t word)
{
    for (size_t i = 0; i < COUNT_OF(scan->opcodes); i++) {
        struct range *opcodes = &scan->opcodes[i];
        if (address >= opcodes->end)
            continue;
        while (opcodes->start < address)
            take_opcode(opcodes);
        /* A word is read again for each of its bytes, so the scan stays at its start. */
        for (struct range rest = *opcodes; rest.start < MIN(rest.end, address + sizeof word);) {
            uintptr_t place = rest.start - address;
            if (take_opcode(&rest) == NEGATE_RA_STATE)
                word &= ~(UINT64_C(0xff) << place * 8);
        }
    }
    return word;
}
