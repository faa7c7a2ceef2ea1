/* V8 counts a script's lines only when it is asked to, so they are counted here. A bundle has
 * megabytes, so the count at the start of each stretch is remembered. */
#include <string.h>

#include "runtime/sigsafe/jit/v8.h"

enum { STRETCH = 2 << 10, TABLE_BITS = 13 };

/* Threads share it without a lock: an entry torn by two writers fails its check. */
static struct entry {
    _Atomic uint64_t check, place;
} starts[1 << TABLE_BITS];

static struct entry *entry_of(uint64_t key)
{
    return &starts[hash_to_bits(key, TABLE_BITS)];
}

static bool recall(uint64_t key, struct v8_place *place)
{
    uint64_t both = atomic_load_explicit(&entry_of(key)->place, memory_order_relaxed);
    if ((atomic_load_explicit(&entry_of(key)->check, memory_order_relaxed) ^ both) != key)
        return false;
    *place = (struct v8_place){(uint32_t)(both >> 32), (uint32_t)both};
    return true;
}

static void remember(uint64_t key, struct v8_place place)
{
    uint64_t both = (uint64_t)place.line << 32 | place.column;
    atomic_store_explicit(&entry_of(key)->place, both, memory_order_relaxed);
    atomic_store_explicit(&entry_of(key)->check, key ^ both, memory_order_relaxed);
}

/* The newline's byte may also be a half of some other letter. */
static struct v8_place go_through(const char *first, struct letters part, struct v8_place place)
{
    const char *end = first + part.count * part.width;
    place.column += (uint32_t)part.count;
    for (const char *at = first; (at = memchr(at, '\n', (size_t)(end - at))); at++) {
        size_t index = (size_t)(at - first) >> (part.width - 1);
        if (letter_at(first, part.width, index) == '\n')
            place = (struct v8_place){place.line + 1, (uint32_t)(part.count - index - 1)};
    }
    return place;
}

struct v8_place v8_place_in(struct peek *peek, struct letters source, uint64_t key, size_t position)
{
    struct v8_place place = {};
    if (position > source.count)
        return place;
    key *= HASH_FACTOR;
    size_t at = align_down(position, STRETCH);
    while (at && !recall(key + at, &place))
        at -= STRETCH;
    for (; at < position; at += STRETCH) {
        struct letters part = {source.address + at * source.width, MIN(position - at, STRETCH),
                               source.width};
        uint16_t copy[STRETCH];
        if (!peek_bytes(peek, part.address, copy, part.count * part.width))
            return (struct v8_place){};
        place = go_through((const char *)copy, part, place);
        if (part.count == STRETCH)
            remember(key + at + STRETCH, place);
    }
    return place;
}
