/* Gathers small pieces of binary output and writes them in blocks, through gzip if asked. */
#ifndef PMUSHIM_REPORT_RENDER_SINK_H
#define PMUSHIM_REPORT_RENDER_SINK_H

#include <protobuf-c/protobuf-c.h>
#include <stdio.h>
#include <zlib.h>

struct sink {
    ProtobufCBuffer buffer;
    FILE *out;
    bool gzip;
    z_stream stream;
    size_t used;
    uint8_t block[1 << 16];
};

/* Errors are left on out. */
void sink_open(struct sink *sink, FILE *out, bool gzip);
void sink_close(struct sink *sink);

/* Protobuf readers merge messages that follow each other, so a large one can go out in pieces. */
void sink_message(struct sink *sink, const ProtobufCMessage *message);

#endif
