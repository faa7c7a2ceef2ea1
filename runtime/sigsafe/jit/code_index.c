/* An entry lies in the bucket of the cell in which it starts, among the smallest cells that it fits
 * in. So an address is looked up in two cells of each size. */
#include "runtime/sigsafe/jit/code_index.h"

#include "runtime/sigsafe/kernel/memory.h"
#include "runtime/sigsafe/store/store.h"

enum { BUCKET_BITS = 14, WAYS = 8, SMALLEST_LEVEL = 4, LEVELS = 33 };
enum { SAMPLED_BONUS = 2 }; /* windows; so it outlasts whatever is named in the next one */

bool code_index_is_enabled;

static struct bucket {
    struct code_entry at[WAYS];
} *buckets;
static uint64_t levels; /* a bit for each size of cell in use */
static uint64_t last_time, last_earlier;
static uint32_t epoch;

static void follow_profile(void)
{
    if (epoch != store_epoch())
        last_earlier = last_time;
    epoch = store_epoch();
}

static struct bucket *bucket_of(uint64_t cell, unsigned level)
{
    return &buckets[hash_to_bits(cell + level * HASH_FACTOR, BUCKET_BITS)];
}

void code_index_add(struct code_entry entry)
{
    if (!buckets)
        buckets = memory_map(sizeof *buckets << BUCKET_BITS);
    code_index_is_enabled = buckets;
    if (!buckets)
        return;
    follow_profile();
    unsigned level = SMALLEST_LEVEL;
    while (entry.size > UINT64_C(1) << level)
        level++;
    levels |= UINT64_C(1) << level;
    struct code_entry *ways = bucket_of(entry.start >> level, level)->at, *place = ways;
    for (struct code_entry *way = ways; way < ways + WAYS; way++) {
        if (way->start - entry.start < entry.size)
            *way = (struct code_entry){};
        if (way->used < place->used || (way->used == place->used && way->time < place->time))
            place = way;
    }
    entry.time = last_time = MAX(entry.time, last_time + 1);
    entry.used = epoch;
    *place = entry;
}

const struct code_entry *code_index_find(uintptr_t address)
{
    struct code_entry *last = nullptr;
    for (unsigned level = SMALLEST_LEVEL; level < LEVELS; level++) {
        for (unsigned back = 0; levels >> level & 1 && back < 2; back++) {
            struct code_entry *ways = bucket_of((address >> level) - back, level)->at;
            for (struct code_entry *way = ways; way < ways + WAYS; way++)
                if (address - way->start < way->size && (!last || way->time > last->time))
                    last = way;
        }
    }
    if (last)
        last->used = store_epoch() + SAMPLED_BONUS;
    return last;
}

bool code_index_is_earlier(const struct code_entry *entry)
{
    follow_profile();
    return entry->time <= last_earlier;
}
