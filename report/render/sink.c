#include "report/render/sink.h"

#include <err.h>
#include <string.h>

enum { GZIP_WINDOW = 16 + MAX_WBITS, GZIP_MEMORY = 8 };

static void drain(struct sink *sink, int flush)
{
    uint8_t packed[sizeof sink->block];

    if (!sink->gzip)
        fwrite(sink->block, 1, sink->used, sink->out);
    sink->stream.next_in = sink->block;
    sink->stream.avail_in = (uInt)sink->used;
    for (bool more = sink->gzip; more; more = !sink->stream.avail_out) {
        sink->stream.next_out = packed;
        sink->stream.avail_out = sizeof packed;
        deflate(&sink->stream, flush);
        fwrite(packed, 1, sizeof packed - sink->stream.avail_out, sink->out);
    }
    sink->used = 0;
}

static void append(ProtobufCBuffer *buffer, size_t size, const uint8_t *bytes)
{
    struct sink *sink = (struct sink *)buffer;

    while (size) {
        size_t room = sizeof sink->block - sink->used, part = size < room ? size : room;
        memcpy(sink->block + sink->used, bytes, part);
        sink->used += part;
        bytes += part;
        size -= part;
        if (part == room)
            drain(sink, Z_NO_FLUSH);
    }
}

void sink_open(struct sink *sink, FILE *out, bool gzip)
{
    *sink = (struct sink){.buffer = {append}, .out = out, .gzip = gzip};
    if (gzip && deflateInit2(&sink->stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, GZIP_MEMORY,
                             Z_DEFAULT_STRATEGY) != Z_OK)
        errx(1, "out of memory");
}

void sink_close(struct sink *sink)
{
    drain(sink, Z_FINISH);
    if (sink->gzip)
        deflateEnd(&sink->stream);
}

void sink_message(struct sink *sink, const ProtobufCMessage *message)
{
    /* Packing in place is the faster way, for a message that fits. */
    if (protobuf_c_message_get_packed_size(message) <= sizeof sink->block - sink->used)
        sink->used += protobuf_c_message_pack(message, sink->block + sink->used);
    else
        protobuf_c_message_pack_to_buffer(message, &sink->buffer);
}
