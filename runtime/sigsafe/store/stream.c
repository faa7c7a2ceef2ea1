#include "runtime/sigsafe/store/stream.h"

#include <string.h>

#include "runtime/sigsafe/store/store.h"

/* Chunks start small, for the threads that never take a sample. */
enum { SMALLEST_CHUNK = 256, USUAL_CHUNK = 4096 };

static uint8_t *data_of(struct format_chunk *chunk)
{
    return (uint8_t *)(chunk + 1);
}

uint8_t *stream_reserve(struct stream *stream, size_t size)
{
    struct format_chunk *chunk = stream->chunk;
    size += sizeof *chunk;
    if (!chunk || chunk->used + size > chunk->size) {
        size_t wanted = chunk ? MIN(2 * chunk->size, USUAL_CHUNK) : SMALLEST_CHUNK;
        chunk = store_add_chunk(stream->id, (uint32_t)align_up(MAX(wanted, size), FORMAT_ALIGN));
        if (!chunk)
            return nullptr;
        stream->chunk = chunk;
    }
    return data_of(chunk) + chunk->used;
}

void stream_publish(struct stream *stream, const uint8_t *end)
{
    /* Release: a reader that sees the new length finds whole records before it. */
    __atomic_store_n(&stream->chunk->used, (uint32_t)(end - data_of(stream->chunk)),
                     __ATOMIC_RELEASE);
}

struct piece piece_of_string(const char *string)
{
    return (struct piece){string, strlen(string) + 1};
}

uint32_t pieces_size(const struct piece *pieces, size_t count)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += pieces[i].size;
    return (uint32_t)size;
}

uint8_t *pieces_copy(uint8_t *to, const struct piece *pieces, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        memcpy(to, pieces[i].data, pieces[i].size);
        to += pieces[i].size;
    }
    return to;
}

void *stream_add_record(struct stream *stream, uint8_t type, const struct piece *pieces,
                        size_t count)
{
    struct format_record record = {.type = type, .size = pieces_size(pieces, count)};
    uint8_t *at = stream_reserve(stream, FORMAT_ALIGN + sizeof record + record.size);
    if (!at)
        return nullptr;
    while ((uintptr_t)at % FORMAT_ALIGN)
        *at++ = RECORD_PAD;
    memcpy(at, &record, sizeof record);
    uint8_t *body = at + sizeof record;
    stream_publish(stream, pieces_copy(body, pieces, count));
    return body;
}
