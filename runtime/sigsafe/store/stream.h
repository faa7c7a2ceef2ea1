/* Appends records to one stream of the profile. One thread at a time may use a stream. */
#ifndef PMUSHIM_STORE_STREAM_H
#define PMUSHIM_STORE_STREAM_H

#include "include/format.h"
#include "runtime/sigsafe/common.h"

struct stream {
    struct format_chunk *chunk;
    uint32_t id;
    uint64_t nodes;   /* in its tree of stacks */
    uint64_t time_us; /* of its last sample */
    uint64_t weight[FORMAT_MAX_SAMPLED];
};

/* Returns room for size bytes, or nullptr if the store has none. Nothing counts until it is
 * published.
 */
uint8_t *stream_reserve(struct stream *stream, size_t size);
void stream_publish(struct stream *stream, const uint8_t *end);

/* A piece of a record's body. */
struct piece {
    const void *data;
    size_t size;
};

struct piece piece_of_string(const char *string);
uint32_t pieces_size(const struct piece *pieces, size_t count);

/* Returns the end of the copy. */
uint8_t *pieces_copy(uint8_t *to, const struct piece *pieces, size_t count);

/* Appends a record made of pieces. Returns its body, which stays writable, or nullptr. */
void *stream_add_record(struct stream *stream, uint8_t type, const struct piece *pieces,
                        size_t count);

#endif
