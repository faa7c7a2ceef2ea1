/* A system call for each read would cost too much. So a look begins by fetching, in one call, the
 * lines that the last few looks have used. Any other line comes from a copy of its whole block. */
#include "runtime/sigsafe/jit/peek.h"

#include <string.h>

#include "runtime/sigsafe/kernel/copy.h"
#include "runtime/sigsafe/kernel/memory.h"

enum { LINE = 128, LINES = 255, INDEX_BITS = 10, BLOCKS = 4, POOL_BITS = 6 };
enum { LOOKS_KEPT = 4, LONGEST_KEPT = 4 * LINE };

struct peek {
    size_t count, next_block;
    uintptr_t block_starts[BLOCKS];
    struct iovec parts[LINES];
    uint8_t looks_left[LINES];
    uint8_t index[1 << INDEX_BITS]; /* by the hash of an address: 1 + its line, or 0 */
    alignas(LINE) char lines[LINES][LINE];
    char blocks[BLOCKS][MEMORY_BLOCK];
};

/* Each is mapped when it is first needed. */
static struct place {
    atomic_bool is_taken;
    struct peek *peek;
} pool[1 << POOL_BITS];

struct job {
    struct peek *peek;
    void (*look)(struct peek *peek, void *argument);
    void *argument;
};

static uint8_t *slot_of(struct peek *peek, const void *start)
{
    size_t at = hash_to_bits((uintptr_t)start / LINE, INDEX_BITS);
    while (peek->index[at] && peek->parts[peek->index[at] - 1].iov_base != start)
        at = (at + 1) % COUNT_OF(peek->index);
    return &peek->index[at];
}

static void fetch_expected(struct peek *peek)
{
    size_t count = 0;
    for (size_t i = 0; i < peek->count; i++) {
        if (peek->looks_left[i]) {
            peek->parts[count] = peek->parts[i];
            peek->looks_left[count++] = peek->looks_left[i] - 1;
        }
    }
    struct iovec lines = {peek->lines, count * LINE};
    peek->count = count ? copy_parts(lines, peek->parts, count) / LINE : 0;
    memset(peek->block_starts, 0, sizeof peek->block_starts);
    memset(peek->index, 0, sizeof peek->index);
    for (size_t i = 0; i < peek->count; i++)
        *slot_of(peek, peek->parts[i].iov_base) = (uint8_t)(i + 1);
}

static void run(void *argument)
{
    const struct job *job = argument;
    if (job->peek)
        fetch_expected(job->peek);
    job->look(job->peek, job->argument);
}

void peek_run(uintptr_t topic, void (*look)(struct peek *peek, void *argument), void *argument)
{
    struct place *place = nullptr;
    for (size_t i = 0, first = hash_to_bits(topic, POOL_BITS); !place && i < COUNT_OF(pool); i++)
        if (!atomic_exchange(&pool[(first + i) % COUNT_OF(pool)].is_taken, true))
            place = &pool[(first + i) % COUNT_OF(pool)];
    if (place && !place->peek)
        place->peek = memory_map(sizeof *place->peek);
    copy_within(run, &(struct job){place ? place->peek : nullptr, look, argument});
    if (place)
        place->is_taken = false;
}

static const char *block_at(struct peek *peek, uintptr_t start)
{
    for (size_t i = 0; i < BLOCKS; i++)
        if (peek->block_starts[i] == start)
            return peek->blocks[i];
    size_t i = peek->next_block++ % BLOCKS;
    bool is_read = copy_memory(peek->blocks[i], start, MEMORY_BLOCK) == MEMORY_BLOCK;
    peek->block_starts[i] = is_read ? start : 0;
    return is_read ? peek->blocks[i] : nullptr;
}

static const char *line_at(struct peek *peek, uintptr_t start)
{
    uint8_t *slot = slot_of(peek, as_pointer(start));
    if (!*slot) {
        const char *block = block_at(peek, align_down(start, MEMORY_BLOCK));
        if (!block || peek->count == LINES)
            return block ? block + start % MEMORY_BLOCK : nullptr;
        memcpy(peek->lines[peek->count], block + start % MEMORY_BLOCK, LINE);
        peek->parts[peek->count++] = (struct iovec){as_pointer(start), LINE};
        *slot = (uint8_t)peek->count;
    }
    peek->looks_left[*slot - 1] = LOOKS_KEPT;
    return peek->lines[*slot - 1];
}

static inline bool copy(struct peek *peek, uintptr_t address, char *buffer, size_t size)
{
    if (address < MEMORY_BLOCK || (intptr_t)address < 0)
        return false;
    if (!peek || size > LONGEST_KEPT)
        return copy_memory(buffer, address, size) == (long)size;
    for (size_t done = 0, part; done < size; done += part) {
        size_t skipped = (address + done) % LINE;
        const char *line = line_at(peek, address + done - skipped);
        if (!line)
            return false;
        if (!done && skipped + size <= LINE) /* the usual case, in which the size may be constant */
            return memcpy(buffer, line + skipped, size);
        part = MIN(size - done, LINE - skipped);
        memcpy(buffer + done, line + skipped, part);
    }
    return true;
}

bool peek_bytes(struct peek *peek, uintptr_t address, void *buffer, size_t size)
{
    return copy(peek, address, buffer, size);
}

uintptr_t peek_word(struct peek *peek, uintptr_t address)
{
    uintptr_t word = 0;
    return copy(peek, address, (char *)&word, sizeof word) ? word : 0;
}
