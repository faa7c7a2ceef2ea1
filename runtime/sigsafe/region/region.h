/* The regions of the process. A region is a name inside another region, or at the top. */
#ifndef PMUSHIM_REGION_REGION_H
#define PMUSHIM_REGION_REGION_H

#include <string.h>

#include "include/format_region.h"
#include "runtime/sigsafe/store/stream.h"

struct region_name {
    const char *text;
    uint32_t length, hash; /* of no more than REGION_MAX_NAME bytes */
    bool is_cut;
};

struct region {
    struct region *next, *parent;
    uint32_t id;
    _Atomic uint32_t recorded_in; /* a store_epoch */
    struct region_name name;
    char text[];
};

/* For a text that is not nullptr, which the result points into. */
static inline struct region_name region_name_of(const char *text)
{
    size_t whole = strlen(text), length = MIN(whole, REGION_MAX_NAME), at = 0;
    uint64_t hash = length, word = 0;
    for (; at + sizeof word <= length; at += sizeof word) {
        memcpy(&word, text + at, sizeof word);
        hash = (hash ^ word) * HASH_FACTOR;
        hash ^= hash >> 32;
    }
    for (word = 0; at < length; at++)
        word = word << 8 | (uint8_t)text[at];
    return (struct region_name){text, (uint32_t)length, (uint32_t)hash_to_bits(hash ^ word, 32),
                                length < whole};
}

static inline bool region_is_named(const struct region *region, const struct region_name *name)
{
    return region->name.hash == name->hash && region->name.length == name->length &&
           memcmp(region->text, name->text, name->length) == 0;
}

/* Spreads the regions over a table with 2^bits places. */
static inline size_t region_place(const struct region *parent, const struct region_name *name,
                                  unsigned bits)
{
    return hash_to_bits((uintptr_t)parent ^ name->hash, bits);
}

/* Whether there is no such region, and no room for another. Needs no signals blocked. */
bool region_is_refused(const struct region *parent, const struct region_name *name);

/* Finds or adds a region; nullptr if there is no room or no memory. Signals must be blocked. */
struct region *region_intern(struct region *parent, const struct region_name *name);

/* Makes sure that the profile describes a region and those around it. False if it has no room. */
bool region_record(struct region *region, struct stream *stream);

/* Writes the frames that put a sample in a region, which may be nullptr, and returns their number.
 * They go after the sample's outermost frame. The caller holds the lock of the stream's thread. */
size_t region_mark(struct region *region, struct stream *stream, uintptr_t *frames);

void region_after_fork(void);

#endif
