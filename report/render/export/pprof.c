/* pprof's gzipped protobuf, written one sample, location or string at a time. */
#include <inttypes.h>
#include <string.h>

#include "config/labels.h"
#include "include/units.h"
#include "report/render/export/pprof.pb-c.h"
#include "report/render/render.h"
#include "report/render/sink.h"
#include "report/util/text.h"

#define PUT(writer, field, item)                                                                   \
    put_part(writer, &(Pprof__Profile){PROTOBUF_C_MESSAGE_INIT(&pprof__profile__descriptor),       \
                                       .n_##field = 1, .field = &(typeof(item)){item}})

enum { LABELS_MAX = 16 + LABELS_MOST };

struct writer {
    const struct model *model;
    struct sink sink;
    struct pool strings;
    struct map functions; /* a function and its file to an id */
    uint32_t main;        /* the event that readers show first */
    uint32_t *columns;    /* each event's place among a sample's values; 0 if it has none */
    int64_t *values;      /* the main event's samples, then the weights */
    size_t value_count;
    bool *sampled;     /* for each location */
    uint32_t labelled; /* the thread that the labels are of */
    uint32_t labelled_region;
    Pprof__Label labels[LABELS_MAX], *label_list[LABELS_MAX];
    size_t label_count;
    uint64_t stack[MODEL_MAX_DEPTH];
};

static void put_part(struct writer *writer, const Pprof__Profile *part)
{
    sink_message(&writer->sink, &part->base);
}

/* pprof prints strings to terminals as they are. */
static int64_t string_of(struct writer *writer, const char *text)
{
    size_t fresh = writer->strings.entries.count;
    uint32_t number = pool_number(&writer->strings, text, strlen(text));

    if (number == fresh) {
        char *plain = text_plain(text, "");
        PUT(writer, string_table, plain);
        free(plain);
    }
    return number;
}

static Pprof__ValueType value_type(struct writer *writer, const char *name, bool time)
{
    Pprof__ValueType type = PPROF__VALUE_TYPE__INIT;

    type.type = string_of(writer, name);
    type.unit = string_of(writer, time ? "nanoseconds" : "count");
    return type;
}

static void add_column(struct writer *writer, uint32_t index)
{
    const struct sampled_event *event = &writer->model->events.at[index];
    Pprof__ValueType type = value_type(writer, event->name, event->flags & EVENT_TIME);

    PUT(writer, sample_type, &type);
    writer->columns[index] = (uint32_t)writer->value_count++;
}

/* Readers show the last type unless told otherwise. */
static void put_types(struct writer *writer)
{
    const struct model *model = writer->model;
    Pprof__ValueType samples = value_type(writer, "samples", false);

    PUT(writer, sample_type, &samples);
    writer->value_count = 1;
    for (uint32_t i = 0; i < model->events.count; i++)
        if (i != writer->main && model->events.at[i].weight)
            add_column(writer, i);
    if (writer->main != NO_INDEX)
        add_column(writer, writer->main);
}

static void put_header(struct writer *writer)
{
    const struct model *model = writer->model;
    uint64_t until = model->filter.until && model->filter.until < model->span ? model->filter.until
                                                                              : model->span;
    Pprof__Profile part = PPROF__PROFILE__INIT;
    Pprof__ValueType type;

    part.time_nanos = (int64_t)(model->start_realtime + model->filter.from);
    part.duration_nanos = until > model->filter.from ? (int64_t)(until - model->filter.from) : 0;
    if (writer->main != NO_INDEX) {
        const struct sampled_event *event = &model->events.at[writer->main];
        type = value_type(writer, event->name, event->flags & EVENT_TIME);
        part.period_type = &type;
        part.period = (int64_t)(event->flags & EVENT_TIME && event->frequency
                                    ? NS_PER_SECOND / event->frequency
                                    : event->period);
    }
    put_part(writer, &part);
}

static void add_label(struct writer *writer, const char *key, const char *value)
{
    Pprof__Label *label = &writer->labels[writer->label_count];

    if (!*value)
        return;
    pprof__label__init(label);
    label->key = string_of(writer, key);
    label->str = string_of(writer, value);
    writer->label_list[writer->label_count++] = label;
}

/* As text, since pprof drops a numeric label of 0, and other readers drop them all. */
static void add_number_label(struct writer *writer, const char *key, uint32_t value)
{
    char text[sizeof "4294967295"];

    snprintf(text, sizeof text, "%" PRIu32, value);
    add_label(writer, key, text);
}

/* A key that we use ourselves gets a prefix, so that each key has one meaning. */
static void add_users_labels(struct writer *writer, const char *labels)
{
    static const char ours[] = "host,pid,command,tid,thread,job,rank,state,region";
    struct label label;

    for (struct span rest = span_of(labels); labels_next(&rest, &label);) {
        char *key = memory_printf("label_%.*s", SPAN_ALL(label.key));
        char *value = memory_printf("%.*s", SPAN_ALL(label.value));
        const char *bare = key + strlen("label_");
        add_label(writer, filter_matches(ours, bare) ? key : bare, value);
        free(key);
        free(value);
    }
}

static void label_thread(struct writer *writer, uint32_t index)
{
    const struct thread *thread = &writer->model->threads.at[index];
    const struct process *process = &writer->model->processes.at[thread->process];

    writer->labelled = index;
    writer->label_count = 0;
    add_label(writer, "host", process->host);
    add_number_label(writer, "pid", process->pid);
    add_label(writer, "command", process->command);
    add_number_label(writer, "tid", thread->tid);
    add_label(writer, "thread", thread->name);
    if (process->peer.job) {
        add_label(writer, "job", process->peer.job);
        add_number_label(writer, "rank", process->peer.rank);
    }
    if (process->peer.labels)
        add_users_labels(writer, process->peer.labels);
}

static void label_region(struct writer *writer, uint32_t region)
{
    writer->labelled_region = region;
    if (!region)
        return;

    char *path = region_path(&writer->model->regions, region);
    add_label(writer, "region", path);
    free(path);
}

static void put_sample(struct writer *writer, const struct tally *tally)
{
    const struct node *nodes = writer->model->nodes.at;
    Pprof__Sample sample = PPROF__SAMPLE__INIT;

    if (tally->thread != writer->labelled || tally->region != writer->labelled_region) {
        label_thread(writer, tally->thread);
        label_region(writer, tally->region);
    }
    for (uint32_t node = tally->node; node; node = nodes[node].parent) {
        writer->stack[sample.n_location_id++] = nodes[node].location + 1;
        writer->sampled[nodes[node].location] = true;
    }
    memset(writer->values, 0, writer->value_count * sizeof *writer->values);
    writer->values[0] = tally->event == writer->main ? tally->samples : 0;
    writer->values[writer->columns[tally->event]] = (int64_t)tally->weight;
    sample.location_id = writer->stack;
    sample.n_value = writer->value_count;
    sample.value = writer->values;
    sample.n_label = writer->label_count;
    sample.label = writer->label_list;
    PUT(writer, sample, &sample);
}

static uint64_t function_of(struct writer *writer, const struct frame *frame)
{
    Pprof__Function function = PPROF__FUNCTION__INIT;
    uint32_t fresh = writer->functions.count + 1;

    function.filename = string_of(writer, frame->file ? frame->file : "");
    function.id = map_intern(&writer->functions,
                             map_pair(frame->function, (uint32_t)function.filename), fresh);
    if (function.id == fresh) {
        function.name = string_of(writer, writer->model->functions.at[frame->function].name);
        PUT(writer, function, &function);
    }
    return function.id;
}

static void put_location(struct writer *writer, uint32_t index)
{
    const struct model *model = writer->model;
    const struct location *place = &model->locations.at[index];
    Pprof__Location location = PPROF__LOCATION__INIT;
    Pprof__Line *lines = memory_zeroed(place->frame_count, sizeof *lines);

    location.id = index + 1;
    location.mapping_id = place->module + 1;
    location.address = place->address + model->modules.at[place->module].bias;
    location.n_line = place->frame_count;
    location.line = memory_zeroed(place->frame_count, sizeof(Pprof__Line *));
    for (size_t i = 0; i < place->frame_count; i++) {
        const struct frame *frame = &model->frames.at[place->first_frame + i];
        pprof__line__init(&lines[i]);
        lines[i].function_id = function_of(writer, frame);
        lines[i].line = frame->line;
        location.line[place->frame_count - 1 - i] = &lines[i];
    }
    PUT(writer, location, &location);
    free(location.line);
    free(lines);
}

static void put_mapping(struct writer *writer, uint32_t index, uint64_t end)
{
    const struct module *module = &writer->model->modules.at[index];
    Pprof__Mapping mapping = PPROF__MAPPING__INIT;
    char id[BUILD_ID_TEXT_SIZE];

    binary_id_text(&module->id, id);
    mapping.id = index + 1;
    mapping.memory_start = module->bias;
    mapping.memory_limit = module->bias + end;
    mapping.filename =
        string_of(writer, module->id.kind == BINARY_FILE ? module->path : module->name);
    mapping.build_id = string_of(writer, id);
    /* Else pprof looks for names itself, in a file that may be another build. */
    mapping.has_functions = mapping.has_filenames = true;
    mapping.has_line_numbers = mapping.has_inline_frames = true;
    PUT(writer, mapping, &mapping);
}

static void put_code(struct writer *writer)
{
    const struct model *model = writer->model;
    uint64_t *ends = memory_zeroed(model->modules.count, sizeof *ends);

    for (uint32_t i = 0; i < model->locations.count; i++) {
        const struct location *location = &model->locations.at[i];
        if (!writer->sampled[i])
            continue;
        put_location(writer, i);
        if (location->address >= ends[location->module])
            ends[location->module] = location->address + (location->address < UINT64_MAX);
    }
    /* pprof takes the first mapping for the program. */
    for (int programs = 1; programs >= 0; programs--)
        for (uint32_t i = 0; i < model->modules.count; i++)
            if (ends[i] && !!(model->modules.at[i].flags & MODULE_MAIN) == programs)
                put_mapping(writer, i, ends[i]);
    free(ends);
}

int render_pprof(FILE *out, const struct model *model, const struct render_options *)
{
    struct writer writer = {
        .model = model,
        .main = model_main_event(model),
        .columns = memory_zeroed(model->events.count, sizeof *writer.columns),
        .values = memory_zeroed(model->events.count + 1, sizeof *writer.values),
        .sampled = memory_zeroed(model->locations.count, sizeof *writer.sampled),
        .labelled = NO_INDEX,
    };

    sink_open(&writer.sink, out, true);
    string_of(&writer, "");
    put_types(&writer);
    put_header(&writer);
    VEC_EACH (tally, &model->tallies)
        if (writer.columns[tally->event])
            put_sample(&writer, tally);
    put_code(&writer);
    sink_close(&writer.sink);
    pool_free(&writer.strings);
    map_free(&writer.functions);
    free(writer.columns);
    free(writer.values);
    free(writer.sampled);
    return 0;
}
