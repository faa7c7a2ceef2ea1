/* Takes in the records that describe a process: info, events and modules. They may stand in any
 * stream, so this is a pass of its own. */
#include <math.h>
#include <string.h>

#include "report/model/store.h"

/* More events than this in one run can only be damage, and tables grow with their number. */
enum { MAX_EVENTS = 4 * FORMAT_MAX_SAMPLED, MAX_COUNTERS = 8 * FORMAT_MAX_COUNTED };

static void take_info(struct model *model, struct process *process, const char *key,
                      const char *value)
{
    const struct {
        const char *key;
        const char **text;
        struct text_list *list;
    } places[] = {
        {INFO_COMMAND, &process->command, nullptr},
        {INFO_EXECUTABLE, &process->executable, nullptr},
        {INFO_HOST, &process->host, nullptr},
        {INFO_RUN, &process->run, nullptr},
        {INFO_PROBLEM, nullptr, &model->problems},
        {INFO_METRIC, nullptr, &model->metrics},
        {INFO_SETTING, nullptr, &model->settings},
    };

    peer_take_info(model, &process->peer, key, value);
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        if (strcmp(key, places[i].key) != 0)
            continue;
        if (places[i].text)
            *places[i].text = store_text(model, value);
        else
            store_line(model, places[i].list, value);
    }
}

/* Adds the counter, unless it is there, after the others of its name. */
static void add_counter(struct model *model, const struct counter *counter)
{
    size_t place = model->counters.count;

    for (size_t i = 0; i < model->counters.count; i++) {
        if (model->counters.at[i].name != counter->name)
            continue;
        if (model->counters.at[i].pmu == counter->pmu)
            return;
        place = i + 1;
    }
    VEC_PUSH(&model->counters, *counter);
    struct counter *at = &model->counters.at[place];
    memmove(at + 1, at, (model->counters.count - 1 - place) * sizeof *at);
    *at = *counter;
}

static void take_counted(struct model *model, struct process_store *store,
                         const struct record *record)
{
    const struct format_event *fixed = &record->event.fixed;
    const char *pmu = *record->event.pmu ? store_text(model, record->event.pmu) : nullptr;
    struct counter counter = {
        .name = store_text(model, record->event.name),
        .unit = store_text(model, record->event.unit),
        .scale = isnormal(fixed->scale) && fabs(fixed->scale) < 1e18 ? fixed->scale : 1,
        .flags = fixed->flags & (EVENT_TIME | EVENT_MACHINE | EVENT_DEFAULT),
    };

    if (store->counted.count == FORMAT_MAX_COUNTED || model->counters.count >= MAX_COUNTERS)
        return;
    /* An event that was named twice is counted once, not summed with itself. */
    VEC_EACH (other, &store->counted)
        if (other->name == counter.name && other->pmu == pmu)
            return;
    VEC_PUSH(&store->counted, (struct counted_event){*fixed, counter.name, pmu});
    add_counter(model, &counter);
    counter.pmu = pmu;
    add_counter(model, &counter);
}

static void take_sampled(struct model *model, struct process_store *store,
                         const struct record *record)
{
    const struct format_event *fixed = &record->event.fixed;
    const char *name = store_text(model, record->event.name);
    uint32_t index = 0;

    while (index < model->events.count && model->events.at[index].name != name)
        index++;
    if (fixed->index >= FORMAT_MAX_SAMPLED || index == MAX_EVENTS ||
        !filter_matches(model->filter.events, name))
        return;
    if (index == model->events.count)
        VEC_PUSH(&model->events, (struct sampled_event){.name = name,
                                                        .frequency = fixed->frequency,
                                                        .period = fixed->period});

    struct sampled_event *event = &model->events.at[index];
    event->flags |= fixed->flags;
    event->cause = event->cause ? event->cause : fixed->cause;
    if (fixed->flags & EVENT_CPU && model->cpu_event == NO_INDEX)
        model->cpu_event = index;
    store->sampled[fixed->index] = index;
    store->samples_cpu |= index == model->cpu_event;
}

static void take_module(struct model *model, struct process_store *store,
                        const struct record *record)
{
    const struct format_module *fixed = &record->module.fixed;
    const char *path = record->module.path;
    bool vdso = fixed->flags & MODULE_VDSO;
    struct module module = {
        .name = store_text(model, vdso ? "[vdso]" : basename(path)),
        .path = store_text(model, path),
        .id = {vdso ? BINARY_VDSO : BINARY_FILE,
               path,
               {0},
               fixed->build_id_size,
               fixed->file_size,
               fixed->file_mtime},
        .flags = fixed->flags,
        .bias = fixed->bias,
    };

    memcpy(module.id.build_id, fixed->build_id, fixed->build_id_size);
    if (fixed->id >= MODULE_FIRST_LOADED)
        map_intern(&store->modules, fixed->id, store_module(model, &module));
}

static void add_fixed_modules(struct model *model, struct process_store *store)
{
    const char *name = store_text(model, "[kernel]");
    const char *boot = profile_info(store->profile, INFO_BOOT_ID);
    struct module kernel = {
        .name = name, .path = name, .id = {.kind = BINARY_KERNEL, .path = boot}};

    map_intern(&store->modules, MODULE_NONE, MODEL_MODULE_GENERATED);
    map_intern(&store->modules, MODULE_MARK, MODEL_MODULE_MARKS);
    map_intern(&store->modules, MODULE_KERNEL, store_module(model, &kernel));
}

void describe_more(struct model *model, struct process *process, const struct profile *part)
{
    struct process_store *store = process->store;
    struct record_cursor cursor = {.profile = part};
    struct record record;

    while (record_next(&cursor, &record)) {
        if (record.type != RECORD_SAMPLE)
            generated_take(model, store->profile, &record);
        if (record.type == RECORD_INFO)
            take_info(model, process, record.info.key, record.info.value);
        else if (record.type == RECORD_MODULE)
            take_module(model, store, &record);
        else if (record.type == RECORD_EVENT && record.event.fixed.flags & EVENT_SAMPLED)
            take_sampled(model, store, &record);
        else if (record.type == RECORD_EVENT)
            take_counted(model, store, &record);
        else if (record.type != RECORD_SAMPLE)
            region_describe(model, store, &record);
    }
    profile_rest(part);
}

void describe_process(struct model *model, struct process *process)
{
    memset(process->store->sampled, 0xff, sizeof process->store->sampled);
    add_fixed_modules(model, process->store);
    describe_more(model, process, process->store->profile);
}
