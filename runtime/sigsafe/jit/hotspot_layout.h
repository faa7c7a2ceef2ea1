/* Where a HotSpot JVM keeps what describes its code. It publishes this for debuggers. */
#ifndef PMUSHIM_JIT_HOTSPOT_LAYOUT_H
#define PMUSHIM_JIT_HOTSPOT_LAYOUT_H

#include <string.h>

#include "runtime/sigsafe/common.h"

/* Those before HOTSPOT_NEEDED are in every version, if under several names. */
enum hotspot_field {
    HEAP_MEMORY,
    HEAP_SEGMENT_MAP,
    HEAP_SEGMENT_BITS,
    SPACE_LOW,
    SPACE_HIGH,
    BLOCK_USED,
    BLOB_NAME,
    BLOB_SIZE,
    BLOB_FRAME_SIZE,
    BLOB_FRAME_COMPLETE,
    NMETHOD_METHOD,
    NMETHOD_ID,
    METHOD_CONSTANT_PART,
    CONSTANT_PART_POOL,
    CONSTANT_PART_NAME,
    POOL_CLASS,
    POOL_SIZE,
    CLASS_NAME,
    SYMBOL_LENGTH,
    SYMBOL_BODY,
    HOTSPOT_NEEDED,
    BLOB_CODE = HOTSPOT_NEEDED,
    BLOB_CODE_OFFSET,
    BLOB_DATA_OFFSET,
    BLOB_MUTABLE_DATA,
    BLOB_RELOCATION_SIZE,
    NMETHOD_IMMUTABLE_DATA,
    NMETHOD_PCS_OFFSET,
    NMETHOD_PCS_END_OFFSET,
    NMETHOD_SCOPES,
    NMETHOD_SCOPES_OFFSET,
    NMETHOD_METADATA_OFFSET,
    CACHE_HEAP,
    CACHE_HEAPS,
    ARRAY_LENGTH,
    ARRAY_DATA,
    FLAG_TABLE,
    FLAG_COUNT,
    FLAG_SIZE,
    FLAG_NAME,
    FLAG_VALUE,
    HOTSPOT_FIELDS
};

enum { HOTSPOT_MAX_HEAPS = 8 };

struct hotspot_layout {
    struct {
        uintptr_t offset; /* for a static field its address, and for a type its size */
        unsigned size;    /* 0 if this JVM lacks it */
    } field[HOTSPOT_FIELDS];
    uintptr_t heaps[HOTSPOT_MAX_HEAPS];
    struct range texts;        /* the read-only data that holds the names of the kinds of blob */
    bool describes_everywhere; /* inlining is on record for every address, not only for calls */
    atomic_size_t heap_count;  /* stored last; 0 while there is no JVM */
};

extern struct hotspot_layout hotspot;

static inline bool hotspot_has(enum hotspot_field field)
{
    return hotspot.field[field].size;
}

/* Reads a field, with no check. A narrow one is not sign-extended. */
static inline uintptr_t hotspot_get(uintptr_t object, enum hotspot_field field)
{
    const void *at = as_pointer(object + hotspot.field[field].offset);
    switch (hotspot.field[field].size) {
    case sizeof(uint64_t):
        return *(const volatile uint64_t *)at;
    case sizeof(uint32_t):
        return *(const volatile uint32_t *)at;
    case sizeof(uint16_t):
        return *(const volatile uint16_t *)at;
    case sizeof(uint8_t):
        return *(const volatile uint8_t *)at;
    default:
        return 0;
    }
}

#endif
