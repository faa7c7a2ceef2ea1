/* Perfetto's tracks. A counter's track shows its rate between one reading and the next. */
#include "report/model/count.h"
#include "report/model/spans.h"
#include "report/model/timeline.h"
#include "report/render/export/perfetto.h"

enum { TYPE_BEGIN = 1, TYPE_END = 2, TYPE_COUNTER = 4 };

enum track_kind { TRACK_PROCESS = 1, TRACK_THREAD, TRACK_COUNTER, TRACK_SPANS };

struct reading {
    uint64_t track; /* 0 until it has been described */
    uint64_t time, value;
};

struct counting {
    struct trace *trace;
    uint32_t thread;          /* the one being read; those before it are done */
    uint32_t tracks;          /* counter tracks so far */
    struct reading *readings; /* its last, for each counter */
};

static void put_track(struct trace *trace, Perfetto__Track *track)
{
    trace_put(trace,
              &MESSAGE(Packet, packet, .sequence_id = SEQUENCE_TRACKS, .track_descriptor = track));
}

static uint64_t track_of(const struct trace *trace, uint32_t thread)
{
    return map_pair(TRACK_THREAD, trace->tids[thread]);
}

/* An exec keeps the pid and the tid, so going backwards gives each its last name. */
static void put_names(struct trace *trace)
{
    const struct model *model = trace->model;
    struct map named = {};

    for (uint32_t i = (uint32_t)model->threads.count; i-- > 0;) {
        const struct thread *thread = &model->threads.at[i];
        const struct process *process = &model->processes.at[thread->process];
        uint32_t pid = trace->pids[thread->process];
        uint64_t parent = map_pair(TRACK_PROCESS, pid), own = track_of(trace, i);
        if (!process->stand_in && map_intern(&named, parent, i) == i) {
            char *name = peer_with_rank(&process->peer, process->command);
            put_track(trace, &MESSAGE(Track, track, .uuid = parent,
                                      .process = &MESSAGE(Process, process, .pid = pid,
                                                          .process_name = name)));
            free(name);
        }
        if (thread->kind == THREAD_KIND_REAL && map_intern(&named, own, i) == i)
            put_track(trace,
                      &MESSAGE(Track, track, .uuid = own,
                               .thread = &MESSAGE(Thread, thread, .pid = pid, .tid = trace->tids[i],
                                                  .thread_name = (char *)thread->name)));
    }
    map_free(&named);
}

static uint64_t add_counter_track(struct counting *counting, const struct counter *counter,
                                  const struct count *count, const struct thread *thread)
{
    char label[COUNT_LABEL_SIZE];
    char *unit =
        counter->flags & EVENT_TIME ? memory_printf("s/s") : memory_printf("%s/s", counter->unit);
    char *name = memory_printf("%s per second", count_label(counter, count, label));
    Perfetto__Counter kind = MESSAGE(Counter, counter, .unit_name = unit);
    Perfetto__Track track =
        MESSAGE(Track, track, .uuid = map_pair(TRACK_COUNTER, counting->tracks++), .name = name,
                .has_parent_uuid = thread->kind == THREAD_KIND_REAL,
                .parent_uuid = track_of(counting->trace, counting->thread), .counter = &kind);

    put_track(counting->trace, &track);
    free(unit);
    free(name);
    return track.uuid;
}

/* The rate holds from the reading until the next. */
static void put_rate(struct trace *trace, const struct reading *reading, double rate)
{
    Perfetto__TrackEvent event =
        MESSAGE(TrackEvent, track_event, .type = TYPE_COUNTER, .track_uuid = reading->track,
                .has_double_counter_value = true, .double_counter_value = rate);

    trace_put(trace, &MESSAGE(Packet, packet, .has_timestamp = true, .timestamp = reading->time,
                              .sequence_id = SEQUENCE_TRACKS, .track_event = &event));
}

static void read_counters(struct counting *counting, const struct thread *totals)
{
    const struct model *model = counting->trace->model;

    if (totals->kind != THREAD_KIND_REAL && totals->kind != THREAD_KIND_MACHINE)
        return;
    for (size_t i = 0; i < model->counters.count; i++) {
        const struct counter *counter = &model->counters.at[i];
        struct reading *last = &counting->readings[i];
        struct count count = count_thread(model, counter, totals);
        if (!count.counted || totals->ended <= (last->track ? last->time : totals->started))
            continue;
        if (!last->track)
            *last = (struct reading){add_counter_track(counting, counter, &count, totals),
                                     totals->started, 0};

        /* An estimate for a multiplexed counter can fall. */
        uint64_t gain = count.value > last->value ? count.value - last->value : 0;
        double scale = counter->flags & EVENT_TIME ? 1 : 1e9 * counter->scale;
        put_rate(counting->trace, last,
                 (double)gain * scale / (double)(totals->ended - last->time));
        last->time = totals->ended;
        last->value += gain;
    }
}

static void finish_threads_before(struct counting *counting, size_t end)
{
    const struct model *model = counting->trace->model;

    for (; counting->thread < end; counting->thread++) {
        read_counters(counting, &model->threads.at[counting->thread]);
        for (size_t i = 0; i < model->counters.count; i++) {
            if (counting->readings[i].track)
                put_rate(counting->trace, &counting->readings[i], 0);
            counting->readings[i].track = 0;
        }
    }
}

static void take_snapshot(void *context, uint32_t thread, const struct thread *totals)
{
    finish_threads_before(context, thread);
    read_counters(context, totals);
}

static void put_edge(struct trace *trace, uint64_t track, uint64_t time, const char *name)
{
    Perfetto__TrackEvent event =
        MESSAGE(TrackEvent, track_event, .type = name ? TYPE_BEGIN : TYPE_END, .track_uuid = track,
                .name = (char *)name);

    trace_put(trace, &MESSAGE(Packet, packet, .has_timestamp = true, .timestamp = time,
                              .sequence_id = SEQUENCE_TRACKS, .track_event = &event));
}

struct spanning {
    struct trace *trace;
    bool *has_track; /* for each thread */
};

static void put_span(void *context, const struct thread_span *span)
{
    const struct spanning *spanning = context;
    struct trace *trace = spanning->trace;
    uint64_t track = map_pair(TRACK_SPANS, span->thread);

    if (!spanning->has_track[span->thread])
        put_track(trace,
                  &MESSAGE(Track, track, .uuid = track, .name = (char *)"scheduling",
                           .has_parent_uuid = true, .parent_uuid = track_of(trace, span->thread)));
    spanning->has_track[span->thread] = true;
    put_edge(trace, track, span->from, span_words[span->kind]);
    put_edge(trace, track, span->until, nullptr);
}

void trace_put_tracks(struct trace *trace)
{
    const struct model *model = trace->model;
    struct counting counting = {
        .trace = trace, .readings = memory_zeroed(model->counters.count, sizeof(struct reading))};

    trace_put(trace, &MESSAGE(Packet, packet, .sequence_id = SEQUENCE_TRACKS,
                              .sequence_flags = SEQUENCE_BEGINS));
    put_names(trace);
    timeline_visit(model,
                   &(struct timeline_visitor){.snapshot = take_snapshot, .context = &counting});
    finish_threads_before(&counting, model->threads.count);
    free(counting.readings);

    struct spanning spanning = {trace, memory_zeroed(model->threads.count, sizeof(bool))};
    spans_visit(model, put_span, &spanning);
    free(spanning.has_track);
}
