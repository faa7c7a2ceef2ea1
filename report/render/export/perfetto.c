/* A Perfetto trace. Each stack, frame and name goes out just before the first sample to use it. */
#include "report/render/export/perfetto.h"

#include <string.h>

#include "report/model/moments.h"
#include "report/render/render.h"

enum { MODE_KERNEL = 1, MODE_USER = 2, PID_BITS = 22, ROOMY_HOSTS = INT32_MAX >> PID_BITS };

struct sequence {
    struct trace *trace;
    uint32_t id, event;
    uint64_t weight;                            /* so far */
    bool *nodes, *frames, *functions, *modules; /* which have gone out */
    VEC(uint64_t) stack;
};

void trace_put(struct trace *trace, Perfetto__Packet *packet)
{
    sink_message(&trace->sink, &MESSAGE(Trace, trace, .n_packet = 1, .packet = &packet).base);
}

static void intern(const struct sequence *sequence, Perfetto__Interned *interned)
{
    trace_put(sequence->trace,
              &MESSAGE(Packet, packet, .sequence_id = sequence->id,
                       .sequence_flags = SEQUENCE_CONTINUES, .interned_data = interned));
}

static bool is_first_use(bool *used, uint32_t index)
{
    bool first = !used[index];

    used[index] = true;
    return first;
}

static Perfetto__Text text_of(uint64_t iid, const void *bytes, size_t size)
{
    return MESSAGE(Text, text, .iid = iid, .str = {size, (uint8_t *)bytes});
}

static void intern_module(const struct sequence *sequence, uint32_t index)
{
    const struct module *module = &sequence->trace->model->modules.at[index];
    /* Perfetto puts a slash before each part of a path. */
    const char *name =
        module->id.kind == BINARY_FILE ? module->path + (*module->path == '/') : module->name;
    uint64_t iid = index + 1;
    Perfetto__Text path = text_of(iid, name, strlen(name));
    Perfetto__Text id = text_of(iid, module->id.build_id, module->id.build_id_size);
    Perfetto__Mapping mapping = MESSAGE(Mapping, mapping, .iid = iid, .build_id = iid,
                                        .n_path_string_ids = 1, .path_string_ids = &iid);

    intern(sequence, &MESSAGE(Interned, interned, .n_mapping_paths = 1,
                              .mapping_paths = (Perfetto__Text *[]){&path}, .n_build_ids = 1,
                              .build_ids = (Perfetto__Text *[]){&id}, .n_mappings = 1,
                              .mappings = (Perfetto__Mapping *[]){&mapping}));
}

static void intern_frame(const struct sequence *sequence, const struct location *location,
                         uint32_t index)
{
    const struct model *model = sequence->trace->model;
    uint32_t function = model->frames.at[index].function;
    const char *name = model->functions.at[function].name;
    Perfetto__Text text = text_of(function + 1, name, strlen(name));
    Perfetto__Frame frame =
        MESSAGE(Frame, frame, .iid = index + 1, .function_name_id = text.iid,
                .mapping_id = location->module + 1, .rel_pc = location->address);

    if (is_first_use(sequence->modules, location->module))
        intern_module(sequence, location->module);
    intern(sequence, &MESSAGE(Interned, interned,
                              .n_function_names = is_first_use(sequence->functions, function),
                              .function_names = (Perfetto__Text *[]){&text}, .n_frames = 1,
                              .frames = (Perfetto__Frame *[]){&frame}));
}

static void push_frames(struct sequence *sequence, uint32_t node)
{
    const struct model *model = sequence->trace->model;
    const struct location *location = &model->locations.at[model->nodes.at[node].location];

    if (model->nodes.at[node].parent)
        push_frames(sequence, model->nodes.at[node].parent);
    for (uint32_t i = 0; i < location->frame_count; i++) {
        if (is_first_use(sequence->frames, location->first_frame + i))
            intern_frame(sequence, location, location->first_frame + i);
        VEC_PUSH(&sequence->stack, location->first_frame + i + 1);
    }
}

static void intern_stack(struct sequence *sequence, uint32_t node)
{
    sequence->stack.count = 0;
    push_frames(sequence, node);

    Perfetto__Callstack stack =
        MESSAGE(Callstack, callstack, .iid = node, .n_frame_ids = sequence->stack.count,
                .frame_ids = sequence->stack.at);
    intern(sequence, &MESSAGE(Interned, interned, .n_callstacks = 1,
                              .callstacks = (Perfetto__Callstack *[]){&stack}));
}

static void put_sample(struct sequence *sequence, const struct moment *moment)
{
    const struct model *model = sequence->trace->model;
    uint32_t node = moment->sample.node;
    const struct thread *thread = &model->threads.at[moment->sample.thread];
    uint32_t module = model->locations.at[model->nodes.at[node].location].module;

    if (is_first_use(sequence->nodes, node))
        intern_stack(sequence, node);
    sequence->weight += moment->sample.weight;

    Perfetto__Sample sample = MESSAGE(
        Sample, sample, .pid = sequence->trace->pids[thread->process],
        .tid = sequence->trace->tids[moment->sample.thread], .callstack_iid = node,
        .timebase_count = sequence->weight,
        .cpu_mode = model->modules.at[module].id.kind == BINARY_KERNEL ? MODE_KERNEL : MODE_USER);
    trace_put(sequence->trace,
              &MESSAGE(Packet, packet, .has_timestamp = true, .timestamp = moment->time,
                       .sequence_id = sequence->id, .sequence_flags = SEQUENCE_CONTINUES,
                       .perf_sample = &sample));
}

static void offer_sample(void *context, const struct moment *moment)
{
    struct sequence *sequence = context;

    if (moment->sample.event == sequence->event)
        put_sample(sequence, moment);
}

static void put_event(struct trace *trace, const struct moments *moments, uint32_t event)
{
    const struct model *model = trace->model;
    struct sequence sequence = {
        .trace = trace,
        .id = SEQUENCE_FIRST_EVENT + event,
        .event = event,
        .nodes = memory_zeroed(model->nodes.count, sizeof(bool)),
        .frames = memory_zeroed(model->frames.count, sizeof(bool)),
        .functions = memory_zeroed(model->functions.count, sizeof(bool)),
        .modules = memory_zeroed(model->modules.count, sizeof(bool)),
    };
    Perfetto__Timebase timebase =
        MESSAGE(Timebase, timebase, .name = (char *)model->events.at[event].name);
    Perfetto__SampleDefaults samples =
        MESSAGE(SampleDefaults, sample_defaults, .timebase = &timebase);

    trace_put(trace,
              &MESSAGE(Packet, packet, .sequence_id = sequence.id,
                       .sequence_flags = SEQUENCE_BEGINS,
                       .defaults = &MESSAGE(Defaults, defaults, .perf_sample_defaults = &samples)));
    moments_visit(moments, offer_sample, &sequence);
    free(sequence.nodes);
    free(sequence.frames);
    free(sequence.functions);
    free(sequence.modules);
    free(sequence.stack.at);
}

struct numbering {
    struct map hosts, owners; /* a name to a number from 1; an id to the first host that used it */
    struct map given;         /* a host and an id to the id in the trace */
};

/* Only the first hosts have room for a whole range of ids each. */
static uint32_t id_for(struct numbering *numbering, uint32_t host, uint32_t id, bool moves)
{
    uint32_t moved = host < ROOMY_HOSTS ? id + (host << PID_BITS)
                                        : (ROOMY_HOSTS << PID_BITS) + numbering->given.count;

    moves = moves || map_intern(&numbering->owners, id, host) != host;
    return map_intern(&numbering->given, map_pair(host, id), (moves ? moved : id) & INT32_MAX);
}

/* Perfetto knows processes and threads by their ids alone, so one that another host has used is
 * moved up. */
static void separate_hosts(struct trace *trace)
{
    const struct model *model = trace->model;
    struct numbering numbering = {};

    trace->pids = memory_zeroed(model->processes.count, sizeof *trace->pids);
    trace->tids = memory_zeroed(model->threads.count, sizeof *trace->tids);
    VEC_EACH (process, &model->processes) {
        uint32_t host =
            map_intern(&numbering.hosts, (uintptr_t)process->host, numbering.hosts.count + 1);
        uint32_t pid = trace->pids[process - model->processes.at] =
            id_for(&numbering, host, process->pid, false);
        for (size_t i = process->first_thread; i < process->first_thread + process->thread_count;
             i++) {
            uint32_t tid = model->threads.at[i].tid;
            trace->tids[i] = tid ? id_for(&numbering, host, tid, pid != process->pid) : pid;
        }
    }
    map_free(&numbering.hosts);
    map_free(&numbering.owners);
    map_free(&numbering.given);
}

int render_perfetto(FILE *out, const struct model *model, const struct render_options *)
{
    struct trace trace = {.model = model};
    struct moments moments = moments_collect(model);

    separate_hosts(&trace);
    sink_open(&trace.sink, out, false);
    trace_put_tracks(&trace);
    for (uint32_t i = 0; i < model->events.count; i++)
        if (model->events.at[i].samples)
            put_event(&trace, &moments, i);
    sink_close(&trace.sink);
    free(moments.at);
    free(trace.pids);
    free(trace.tids);
    return 0;
}
