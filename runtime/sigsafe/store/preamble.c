#include "runtime/sigsafe/store/preamble.h"

#include <string.h>

#include "runtime/sigsafe/kernel/memory.h"

enum { COPY_SIZE = 256 << 10 }; /* more than the longest settings and event lists together */

static struct stream stream;
static uint8_t *copy;
static size_t copied;

void preamble_begin(bool will_repeat)
{
    stream = (struct stream){};
    copied = 0;
    if (will_repeat && !copy)
        copy = memory_map(COPY_SIZE);
}

struct stream *preamble_stream(void)
{
    return &stream;
}

void *preamble_add_once(uint8_t type, const struct piece *pieces, size_t count)
{
    return stream_add_record(&stream, type, pieces, count);
}

void preamble_add(uint8_t type, const struct piece *pieces, size_t count)
{
    struct format_record record = {.type = type, .size = pieces_size(pieces, count)};
    preamble_add_once(type, pieces, count);
    if (copy && copied + sizeof record + record.size <= COPY_SIZE) {
        memcpy(copy + copied, &record, sizeof record);
        copied = (size_t)(pieces_copy(copy + copied + sizeof record, pieces, count) - copy);
    }
}

void preamble_repeat(void)
{
    struct format_record record;
    stream = (struct stream){};
    for (size_t at = 0; at < copied; at += sizeof record + record.size) {
        memcpy(&record, copy + at, sizeof record);
        preamble_add_once(record.type, &(struct piece){copy + at + sizeof record, record.size}, 1);
    }
}
