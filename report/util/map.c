#include "report/util/map.h"

#include <string.h>

struct [[gnu::packed, gnu::aligned(4)]] map_slot {
    uint64_t key;
    uint32_t stored; /* the value plus one; 0 in a free slot */
};

struct pool_entry {
    size_t size;
    char bytes[];
};

static uint64_t mix(uint64_t bits)
{
    bits = (bits ^ bits >> 32) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 29) * 0xbf58476d1ce4e5b9U;
    return bits ^ bits >> 32;
}

static struct map_slot *slot_of(const struct map *map, uint64_t key)
{
    size_t at = mix(key) & (map->capacity - 1);

    while (map->slots[at].stored && map->slots[at].key != key)
        at = (at + 1) & (map->capacity - 1);
    return &map->slots[at];
}

static void grow(struct map *map)
{
    struct map old = *map;

    map->capacity = old.capacity ? old.capacity * 2 : 16;
    map->slots = memory_zeroed(map->capacity, sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].stored)
            *slot_of(map, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

uint32_t map_intern(struct map *map, uint64_t key, uint32_t fresh)
{
    if (map->count >= map->capacity / 4 * 3)
        grow(map);
    struct map_slot *slot = slot_of(map, key);
    if (!slot->stored) {
        *slot = (struct map_slot){key, fresh + 1};
        map->count++;
    }
    return slot->stored - 1;
}

uint32_t map_find(const struct map *map, uint64_t key)
{
    return map->capacity ? slot_of(map, key)->stored - 1 : NO_INDEX;
}

void map_free(struct map *map)
{
    free(map->slots);
    *map = (struct map){};
}

static uint64_t hash_bytes(const char *bytes, size_t size)
{
    uint64_t hash = size, word = 0;

    for (; size >= sizeof word; bytes += sizeof word, size -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = mix(hash ^ word);
    }
    while (size--)
        word = word << 8 | (uint8_t)bytes[size];
    return mix(hash ^ word);
}

/* Returns the key's number, or NO_INDEX and a hash that is free for it. */
static uint32_t look_up(const struct pool *pool, const void *key, size_t size, uint64_t *hash)
{
    /* Keys with one hash take the hashes that follow it. */
    for (*hash = hash_bytes(key, size);; ++*hash) {
        uint32_t number = map_find(&pool->map, *hash);
        const struct pool_entry *entry = number == NO_INDEX ? nullptr : pool->entries.at[number];
        if (!entry || (entry->size == size && memcmp(entry->bytes, key, size) == 0))
            return number;
    }
}

uint32_t pool_find(const struct pool *pool, const void *key, size_t size)
{
    return look_up(pool, key, size, &(uint64_t){});
}

uint32_t pool_number(struct pool *pool, const void *key, size_t size)
{
    uint64_t hash;
    uint32_t number = look_up(pool, key, size, &hash);

    if (number != NO_INDEX)
        return number;

    struct pool_entry *entry = memory_resize(nullptr, sizeof *entry + size, 1);
    entry->size = size;
    memcpy(entry->bytes, key, size);
    VEC_PUSH(&pool->entries, entry);
    return map_intern(&pool->map, hash, (uint32_t)pool->entries.count - 1);
}

const char *pool_text(struct pool *pool, const char *text)
{
    return pool_key(pool, pool_number(pool, text, strlen(text) + 1));
}

const char *pool_key(const struct pool *pool, uint32_t number)
{
    return pool->entries.at[number]->bytes;
}

void pool_free(struct pool *pool)
{
    VEC_EACH (entry, &pool->entries)
        free(*entry);
    free(pool->entries.at);
    map_free(&pool->map);
    *pool = (struct pool){};
}
