/* What the two halves of a Perfetto trace share: the tracks, and the samples. */
#ifndef PMUSHIM_REPORT_RENDER_EXPORT_PERFETTO_H
#define PMUSHIM_REPORT_RENDER_EXPORT_PERFETTO_H

#include "report/model/model.h"
#include "report/render/export/perfetto.pb-c.h"
#include "report/render/sink.h"

/* A message of the generated type, such as MESSAGE(Track, track, .uuid = 1). */
#define MESSAGE(Type, type, ...)                                                                   \
    ((Perfetto__##Type){PROTOBUF_C_MESSAGE_INIT(&perfetto__##type##__descriptor), __VA_ARGS__})

/* Each sequence of packets has interned things of its own. Each sampled event has a sequence. */
enum { SEQUENCE_TRACKS = 1, SEQUENCE_FIRST_EVENT };
enum { SEQUENCE_BEGINS = 1, SEQUENCE_CONTINUES = 2 };

struct trace {
    const struct model *model;
    struct sink sink;
    uint32_t *pids, *tids; /* in the trace, of each process and each thread */
};

void trace_put(struct trace *trace, Perfetto__Packet *packet);

/* Names the processes and threads, and gives each thread a track for each counter. */
void trace_put_tracks(struct trace *trace);

#endif
