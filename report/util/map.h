/* Hash tables that number their keys in order of arrival, so that a plain array beside one can hold
 * the values. All zeroes is an empty table. */
#ifndef PMUSHIM_REPORT_UTIL_MAP_H
#define PMUSHIM_REPORT_UTIL_MAP_H

#include <stdint.h>

#include "report/util/memory.h"

#define NO_INDEX UINT32_MAX

struct map {
    struct map_slot *slots;
    size_t capacity;
    uint32_t count;
};

/* Returns the value of key. A new key is first given the value fresh, which is not NO_INDEX. */
uint32_t map_intern(struct map *map, uint64_t key, uint32_t fresh);
/* Returns the value of key, or NO_INDEX. */
uint32_t map_find(const struct map *map, uint64_t key);
void map_free(struct map *map);

static inline uint64_t map_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/* The same for keys of any length, of which it keeps one copy each. */
struct pool {
    struct map map;
    VEC(struct pool_entry *) entries;
};

/* Returns the key's number; a new key gets the number of keys before it. */
uint32_t pool_number(struct pool *pool, const void *key, size_t size);
/* Returns the key's number, or NO_INDEX. */
uint32_t pool_find(const struct pool *pool, const void *key, size_t size);
/* Returns the pool's copy, which lasts as long as the pool: equal texts give equal pointers. */
const char *pool_text(struct pool *pool, const char *text);
/* Returns the pool's copy of the key with that number. */
const char *pool_key(const struct pool *pool, uint32_t number);
void pool_free(struct pool *pool);

#endif
