/* Reads which methods a compiled method has inlined. It has a sorted table of addresses, each with
 * a chain of scopes, and each scope gives its caller's and the number of its method. */
#include "runtime/sigsafe/jit/hotspot.h"
#include "runtime/sigsafe/jit/hotspot_layout.h"
#include "runtime/sigsafe/kernel/memory.h"

enum { TABLE_BITS = 12, LONGEST_SCOPE = 10, LONGEST_NUMBER = 5 };

struct address_entry {
    int32_t offset, scope, objects, flags;
};

struct tables {
    const struct blob *blob;
    struct range addresses;
    uintptr_t scopes, methods;
};

/* From Java 23 on the tables lie outside the blob, and last as long as it does. */
static bool can_read(const struct blob *blob, uintptr_t address, size_t size)
{
    static _Atomic uint64_t probed[1 << TABLE_BITS];
    if (range_holds(blob->extent, address, size))
        return true;
    uint64_t owner = hotspot_get(blob->address, NMETHOD_ID) * HASH_FACTOR;
    for (uintptr_t block = address / MEMORY_BLOCK; block <= (address + size - 1) / MEMORY_BLOCK;
         block++) {
        _Atomic uint64_t *slot = &probed[hash_to_bits(owner + block, TABLE_BITS)];
        if (block && atomic_load_explicit(slot, memory_order_relaxed) == owner + block)
            continue;
        if (!memory_probe(block * MEMORY_BLOCK))
            return false;
        atomic_store_explicit(slot, owner + block, memory_order_relaxed);
    }
    return address + size > address;
}

static struct tables tables_of(const struct blob *blob)
{
    uintptr_t at = blob->address, metadata = hotspot_get(at, NMETHOD_METADATA_OFFSET);
    bool is_apart = hotspot_has(NMETHOD_IMMUTABLE_DATA);
    uintptr_t base = is_apart ? hotspot_get(at, NMETHOD_IMMUTABLE_DATA) : at;
    struct tables tables = {blob, .methods = at + metadata};
    tables.scopes = hotspot_has(NMETHOD_SCOPES) ? hotspot_get(at, NMETHOD_SCOPES)
                                                : base + hotspot_get(at, NMETHOD_SCOPES_OFFSET);
    tables.addresses.start = base + hotspot_get(at, NMETHOD_PCS_OFFSET);
    tables.addresses.end = is_apart ? tables.scopes : at + hotspot_get(at, NMETHOD_PCS_END_OFFSET);
    if (hotspot_has(BLOB_MUTABLE_DATA))
        tables.methods = hotspot_get(at, BLOB_MUTABLE_DATA) + hotspot_get(at, BLOB_RELOCATION_SIZE);
    else if (is_apart)
        tables.methods += hotspot_get(at, BLOB_DATA_OFFSET);
    return tables;
}

/* Returns the first entry at or after offset, or one with no scope. */
static struct address_entry find_entry(const struct tables *tables, int32_t offset)
{
    struct address_entry entry, found = {};
    size_t low = 0;
    size_t high = minus_or_zero(tables->addresses.end, tables->addresses.start) / sizeof entry;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        uintptr_t at = tables->addresses.start + middle * sizeof entry;
        if (!can_read(tables->blob, at, sizeof entry))
            return (struct address_entry){};
        memcpy(&entry, as_pointer(at), sizeof entry);
        if (entry.offset < offset) {
            low = middle + 1;
        } else {
            high = middle;
            found = entry;
        }
    }
    return found;
}

/* Six bits a byte, until a byte under 192. From Java 20 on each byte is stored plus one. */
static uint32_t take_number(const uint8_t **at, uint32_t excess)
{
    uint32_t number = 0;
    for (unsigned i = 0; i < LONGEST_NUMBER; i++) {
        uint32_t byte = *(*at)++;
        number += (byte - excess) << 6 * i;
        if (byte < 192)
            break;
    }
    return number;
}

/* Returns -1 unless the chain ends in the blob's own method. */
static long read_chain(const struct tables *tables, uint32_t scope, uint32_t excess,
                       uintptr_t *frames, size_t room)
{
    for (size_t count = 0; can_read(tables->blob, tables->scopes + scope, LONGEST_SCOPE); count++) {
        const uint8_t *at = as_pointer(tables->scopes + scope);
        uint32_t caller = take_number(&at, excess);
        uintptr_t method, slot = tables->methods + (take_number(&at, excess) - 1) * sizeof method;
        if (caller >= scope || !can_read(tables->blob, slot, sizeof method))
            break;
        memcpy(&method, as_pointer(slot), sizeof method);
        if (!caller)
            return method == tables->blob->method ? (long)MIN(count, room) : -1;
        if (count < room && !(frames[count] = hotspot_method_frame(method, false)))
            break;
        scope = caller;
    }
    return -1;
}

size_t hotspot_inlined(const struct blob *blob, uintptr_t pc, bool is_interrupted,
                       uintptr_t *frames, size_t room)
{
    static _Atomic uint32_t excess;
    if (is_interrupted && !hotspot.describes_everywhere)
        return 0;
    struct tables tables = tables_of(blob);
    /* An entry stands at the end of the instructions that it describes. */
    int32_t offset = (int32_t)(pc - blob->code) + is_interrupted;
    struct address_entry entry = find_entry(&tables, offset);
    if (entry.scope <= 0 || (!is_interrupted && entry.offset != offset))
        return 0;
    /* No table says which encoding it is, but the chain ends as it should only under the right. */
    uint32_t usual = atomic_load_explicit(&excess, memory_order_relaxed);
    long count = read_chain(&tables, (uint32_t)entry.scope, usual, frames, room);
    if (count < 0 &&
        (count = read_chain(&tables, (uint32_t)entry.scope, !usual, frames, room)) >= 0)
        excess = !usual;
    return (size_t)MAX(count, 0);
}
