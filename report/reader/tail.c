#include "report/reader/tail.h"

#include <string.h>

#include "report/util/file.h"

struct reading {
    struct tail *tail;
    struct profile *part;
    int fd;
    size_t file_size, capacity;
};

static struct tail_stream *stream_of(struct tail *tail, uint32_t id)
{
    uint32_t index = map_intern(&tail->ids, id, (uint32_t)tail->streams.count);

    if (index == tail->streams.count)
        VEC_PUSH(&tail->streams, (struct tail_stream){});
    return &tail->streams.at[index];
}

void tail_open(struct tail *tail, const struct profile *first)
{
    *tail = (struct tail){.next_chunk = first->size, .broken = first->truncated || first->damaged};
    VEC_EACH (chunk, &first->chunks)
        *stream_of(tail, chunk->stream) = (struct tail_stream){
            chunk->start - sizeof(struct format_chunk), chunk->end - chunk->start};
}

void tail_close(struct tail *tail)
{
    map_free(&tail->ids);
    free(tail->streams.at);
    *tail = (struct tail){};
}

static bool read_chunk(const struct reading *reading, size_t offset, struct format_chunk *chunk)
{
    return file_read_at(reading->fd, chunk, sizeof *chunk, offset) == sizeof *chunk &&
           profile_is_chunk(chunk) && offset + sizeof *chunk + chunk->used <= reading->file_size;
}

static bool take_piece(struct reading *reading, struct tail_stream *stream,
                       const struct format_chunk *chunk)
{
    struct profile *part = reading->part;
    size_t offset = stream->chunk + sizeof *chunk + stream->taken;

    if (chunk->used <= stream->taken)
        return chunk->used == stream->taken;

    /* Records must be aligned here as they are in the file. */
    size_t start = part->size + (offset - part->size) % FORMAT_ALIGN;
    size_t size = chunk->used - stream->taken;
    if (start + size > reading->capacity) {
        reading->capacity = start + start / 2 + size;
        part->data = memory_resize(part->data, reading->capacity, 1);
    }
    if (file_read_at(reading->fd, part->data + start, size, offset) != size)
        return false;
    part->size = start + size;
    stream->taken = chunk->used;
    VEC_PUSH(&part->chunks, (struct profile_chunk){.start = start,
                                                   .end = part->size,
                                                   .stream = chunk->stream,
                                                   .shift = offset - start});
    return true;
}

/* The header is read first, so a stream that has a chunk below its `used` has ended the one before.
 */
static bool read_pieces(struct reading *reading)
{
    struct tail *tail = reading->tail;
    struct format_chunk chunk;

    VEC_EACH (stream, &tail->streams)
        if (!read_chunk(reading, stream->chunk, &chunk) || !take_piece(reading, stream, &chunk))
            return false;
    for (; tail->next_chunk < reading->part->header.used; tail->next_chunk += chunk.size) {
        if (!read_chunk(reading, tail->next_chunk, &chunk))
            return false;
        struct tail_stream *stream = stream_of(tail, chunk.stream);
        *stream = (struct tail_stream){.chunk = tail->next_chunk};
        if (!take_piece(reading, stream, &chunk))
            return false;
    }
    return true;
}

void tail_read(struct tail *tail, int fd, struct profile *part)
{
    struct format_header *header = &part->header;
    struct stat status;

    *part = (struct profile){};
    tail->broken = tail->broken || file_read_start(fd, header, sizeof *header) != sizeof *header ||
                   memcmp(header->magic, FORMAT_MAGIC, sizeof header->magic) != 0 ||
                   fstat(fd, &status) != 0;
    if (!tail->broken)
        tail->broken = !read_pieces(&(struct reading){tail, part, fd, (size_t)status.st_size, 0});
}
