/* Builds the model from a recording. */
#include <string.h>

#include "report/model/seam.h"
#include "report/model/store.h"

enum { BATCH = 64 };

struct loader {
    struct model *model;
    VEC(uint32_t) latest;  /* for each node and event, 1 + its latest tally */
    size_t events;         /* the stride of latest */
    struct map in_regions; /* a place in latest and a region to a place in ... */
    VEC(uint32_t) latest_in_region;
    struct tally batch[BATCH]; /* samples that are yet to be added */
    size_t batched;
};

static uint32_t add_thread(void *context, const struct thread *thread)
{
    struct model *model = ((struct loader *)context)->model;

    VEC_PUSH(&model->threads, *thread);
    return (uint32_t)model->threads.count - 1;
}

static void grow_thread(void *context, uint32_t index, const struct thread *sum)
{
    struct model *model = ((struct loader *)context)->model;
    struct thread *thread = &model->threads.at[index];
    size_t size = sum->cell_count * sizeof *sum->cells;

    if (size) {
        struct model_store *store = model->store;
        uint32_t place = map_intern(&store->cell_places, index, (uint32_t)store->cells.count);
        if (place == store->cells.count)
            VEC_PUSH(&store->cells, memory_zeroed(1, size));
        thread->cells = memcpy(store->cells.at[place], sum->cells, size);
    }
    thread->name = sum->name;
    thread->source = sum->source;
    thread->cause = sum->cause;
    thread->flags = sum->flags;
    thread->ended = sum->ended;
    thread->usage = sum->usage;
}

static void add_region_total(void *context, uint32_t thread, const struct record *record)
{
    region_add_total(((struct loader *)context)->model, thread, record);
}

static uint32_t *latest_of(struct loader *loader, const struct tally *sample)
{
    size_t slot = sample->node * loader->events + sample->event;

    if (sample->region) {
        uint32_t fresh = (uint32_t)loader->latest_in_region.count;
        uint32_t place =
            map_intern(&loader->in_regions, map_pair((uint32_t)slot, sample->region), fresh);
        if (place == fresh)
            VEC_PUSH(&loader->latest_in_region, 0);
        return &loader->latest_in_region.at[place];
    }
    while (loader->latest.count <= slot)
        VEC_PUSH(&loader->latest, 0);
    return &loader->latest.at[slot];
}

static void add_tally(struct loader *loader, const struct tally *sample)
{
    struct model *model = loader->model;
    uint32_t *latest = latest_of(loader, sample);
    struct tally *tally = *latest ? &model->tallies.at[*latest - 1] : nullptr;

    if (tally && tally->thread == sample->thread && tally->samples < UINT16_MAX) {
        tally->samples++;
        tally->weight += sample->weight;
        return;
    }
    VEC_PUSH(&model->tallies, *sample);
    *latest = (uint32_t)model->tallies.count;
}

/* In a large tree, each sample misses the cache twice. Those of a batch do so side by side. */
static void add_batch(struct loader *loader)
{
    for (size_t i = 0; i < loader->batched; i++) {
        uint32_t latest = *latest_of(loader, &loader->batch[i]);
        if (loader->model->tallies.at)
            __builtin_prefetch(&loader->model->tallies.at[latest - (latest != 0)]);
    }
    for (size_t i = 0; i < loader->batched; i++)
        add_tally(loader, &loader->batch[i]);
    loader->batched = 0;
}

static void add_sample(void *context, const struct tally *sample, uint64_t time)
{
    struct loader *loader = context;
    struct thread *thread = &loader->model->threads.at[sample->thread];

    thread->samples++;
    if (sample->event == loader->model->cpu_event)
        thread->sampled_ns += sample->weight;
    if (time > thread->ended && !(thread->flags & THREAD_FINAL))
        thread->ended = time;
    if (!loader->model->filter.counters_only)
        loader->batch[loader->batched++] = *sample;
    if (loader->batched == BATCH)
        add_batch(loader);
}

const char *stand_in_name(enum thread_kind kind)
{
    return kind == THREAD_KIND_OVERFLOW ? "[no room for a profile]" : "[unseen threads]";
}

static struct thread *add_stand_in(struct model *model, uint32_t index, enum thread_kind kind)
{
    const struct process *process = &model->processes.at[index];

    for (size_t i = process->first_thread; i < model->threads.count; i++)
        if (model->threads.at[i].kind == kind)
            return &model->threads.at[i];
    VEC_PUSH(&model->threads, (struct thread){.process = index,
                                              .name = store_text(model, stand_in_name(kind)),
                                              .kind = (uint8_t)kind,
                                              .flags = THREAD_FINAL,
                                              .started = process->started,
                                              .ended = process->ended});
    return &model->threads.at[model->threads.count - 1];
}

/* A thread that has not ended may have samples from after its totals were last updated. That much
 * of the process's spare CPU time is known to be its own. Returns what is still spare. */
static uint64_t catch_up(struct model *model, size_t first, uint64_t spare)
{
    for (size_t i = first; i < model->threads.count; i++) {
        struct thread *thread = &model->threads.at[i];
        uint64_t *cpu = &thread->usage.value[USAGE_CPU_NS];
        uint64_t shown = thread->cpu_before + thread->sampled_ns;
        if (thread->flags & THREAD_FINAL || shown <= *cpu)
            continue;

        uint64_t owed = shown - *cpu < spare ? shown - *cpu : spare;
        *cpu += owed;
        spare -= owed;
    }
    return spare;
}

/* Makes the threads of a process add up to what the kernel accounted to it. */
static void add_remainders(struct model *model, uint32_t index, const struct format_header *header)
{
    struct format_usage rest = header->usage;
    size_t first = model->processes.at[index].first_thread;
    uint64_t any = 0;

    if (header->overflow.count)
        add_stand_in(model, index, THREAD_KIND_OVERFLOW)->usage = header->overflow.usage;
    for (size_t field = 0; field < USAGE_FIELDS; field++) {
        uint64_t known = 0;
        for (size_t i = first; i < model->threads.count; i++)
            known += model->threads.at[i].usage.value[field];
        rest.value[field] = rest.value[field] > known ? rest.value[field] - known : 0;
        any |= rest.value[field];
    }
    rest.value[USAGE_CPU_NS] = catch_up(model, first, rest.value[USAGE_CPU_NS]);
    if (any)
        add_stand_in(model, index, THREAD_KIND_UNSEEN)->usage = rest;
}

static struct process *add_process(struct model *model, const char *command)
{
    const char *empty = store_text(model, "");

    VEC_PUSH(&model->processes,
             (struct process){.command = store_text(model, command),
                              .executable = empty,
                              .host = empty,
                              .run = empty,
                              .store = memory_zeroed(1, sizeof(struct process_store))});
    return &model->processes.at[model->processes.count - 1];
}

void load_header(const struct model *model, struct process *process,
                 const struct format_header *header)
{
    process->pid = header->pid;
    process->parent_pid = header->parent_pid;
    process->flags = header->flags;
    process->ending = header->ending <= ENDING_EXEC ? header->ending : ENDING_EXIT;
    process->started = header->start_realtime - model->start_realtime;
    process->ended = process->started + header->updated;
    process->paused = header->paused;
    process->is_paused = header->paused_since != 0;
    if (header->paused_since && header->updated > header->paused_since)
        process->paused += header->updated - header->paused_since;
    memcpy(process->drops, header->drops, sizeof process->drops);
}

bool load_admits(struct model *model, const struct profile *profile)
{
    if (profile->unusable)
        store_note(model, memory_printf("cannot read %s: %s", profile->path, profile->unusable));
    return !profile->unusable;
}

void load_process(struct model *model, const struct profile *profile)
{
    const struct format_header *header = &profile->header;
    struct process *process = add_process(model, "[unknown]");

    load_header(model, process, header);
    process->running = profile_is_running(profile->path, header);
    process->store->profile = profile;
    describe_process(model, process);
}

static void load_later_window(struct model *model, struct process *process,
                              const struct profile *profile)
{
    struct process later = {};

    load_header(model, &later, &profile->header);
    process->ending = later.ending;
    process->running = profile_is_running(profile->path, &profile->header);
    process->ended = later.ended;
    process->paused += later.paused;
    process->is_paused = later.is_paused;
    for (size_t i = 0; i < DROP_SLOTS; i++)
        process->drops[i] += later.drops[i];
    VEC_PUSH(&process->store->later, profile);
    describe_more(model, process, profile);
}

/* images leads from the image of each profile so far to its process. After a window that is gone, a
 * process begins anew, so that the gap is no part of its time. */
static void load_profile(struct model *model, struct map *images, const struct profile *profile)
{
    const struct format_header *header = &profile->header;
    uint32_t index =
        header->flags & PROCESS_CONTINUED ? map_find(images, header->image - 1) : NO_INDEX;

    map_intern(images, header->image, index == NO_INDEX ? (uint32_t)model->processes.count : index);
    if (index == NO_INDEX)
        load_process(model, profile);
    else
        load_later_window(model, &model->processes.at[index], profile);
}

static void add_threads(struct loader *loader, uint32_t index)
{
    struct model *model = loader->model;
    struct process *process = &model->processes.at[index];
    struct format_header sum = process->store->profile->header;
    const struct walk_sink sink = {add_thread, add_sample, .context = loader,
                                   .thread_grew = grow_thread, .region_total = add_region_total};

    process->first_thread = (uint32_t)model->threads.count;
    walk_process(model, index, &sink);
    add_batch(loader);
    VEC_EACH (later, &process->store->later) {
        usage_add(&sum.usage, &(*later)->header.usage);
        usage_add(&sum.overflow.usage, &(*later)->header.overflow.usage);
        sum.overflow.count += (*later)->header.overflow.count;
    }
    if (!model->filter.tids && filter_matches(model->filter.comms, process->command))
        add_remainders(model, index, &sum);
    process->thread_count = (uint32_t)model->threads.count - process->first_thread;
}

static void free_store(struct process_store *store)
{
    free(store->counted.at);
    free(store->regions.at);
    free(store->later.at);
    map_free(&store->modules);
    free(store);
}

static void add_all_threads(struct model *model)
{
    struct loader loader = {.model = model, .events = model->events.count};
    uint32_t kept = 0;

    peers_inherit(model);
    VEC_EACH (described, &model->processes) {
        if (!peer_passes(&model->filter, described)) {
            free_store(described->store);
            continue;
        }
        model->processes.at[kept] = *described;
        add_threads(&loader, kept);
        if (model->processes.at[kept].thread_count || (!model->filter.tids && !model->filter.comms))
            kept++;
        else
            free_store(described->store);
    }
    model->processes.count = kept;
    free(loader.latest.at);
    free(loader.latest_in_region.at);
    map_free(&loader.in_regions);
}

static void add_overflow(struct model *model)
{
    const struct format_overflow *overflow = &model->recording.overflow;
    const struct filter *filter = &model->filter;

    if (!overflow->count || !model->processes.count || filter->pids || filter->tids ||
        filter->comms || filter_has_peers(filter))
        return;

    struct process *process = add_process(model, stand_in_name(THREAD_KIND_OVERFLOW));
    process->stand_in = true;
    process->ending = ENDING_EXIT;
    process->first_thread = (uint32_t)model->threads.count;
    process->thread_count = 1;
    VEC_EACH (event, &model->processes.at[0].store->counted)
        VEC_PUSH(&process->store->counted, *event);
    add_stand_in(model, (uint32_t)model->processes.count - 1, THREAD_KIND_OVERFLOW)->usage =
        overflow->usage;
    store_note(model,
               memory_printf("processes with totals only: %zu; they were past the size cap (raise "
                             "PMUSHIM_MAX_SIZE), or confined where no profile can be written",
                             (size_t)overflow->count));
}

int load_by_start(const void *left, const void *right)
{
    const struct profile *a = left, *b = right;
    int order = ORDER(a->header.start_realtime, b->header.start_realtime);

    return order ? order : strcmp(a->path, b->path);
}

static void begin(struct model *model)
{
    const char *names[] = {[MODEL_MODULE_MARKS] = "", [MODEL_MODULE_GENERATED] = "[jit]"};

    model->store = memory_zeroed(1, sizeof *model->store);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *name = store_text(model, names[i]);
        store_module(model, &(struct module){.name = name, .path = name, .id.path = name});
    }
    model->store->shim_location = store_location(model, MODEL_MODULE_MARKS, MARK_SHIM);
    VEC_PUSH(&model->nodes, (struct node){});
    VEC_EACH (run, &model->recording.runs)
        store_line(model, &model->runs, *run);
    VEC_EACH (note, &model->recording.notes)
        store_line(model, &model->notes, *note);
}

int model_load(struct model *model, struct recording *recording, const struct filter *filter)
{
    struct map images = {};
    size_t readable = 0;

    *model = (struct model){.recording = *recording, .cpu_event = NO_INDEX};
    *recording = (struct recording){};
    if (filter)
        model->filter = *filter;
    begin(model);
    VEC_SORT(&model->recording.profiles, load_by_start);
    VEC_EACH (profile, &model->recording.profiles) {
        if (!load_admits(model, profile))
            continue;
        if (!readable++)
            model->start_realtime = profile->header.start_realtime;
        if (filter_matches_number(model->filter.pids, profile->header.pid))
            load_profile(model, &images, profile);
    }
    map_free(&images);
    add_all_threads(model);
    add_overflow(model);
    coverage_settle(model);
    region_settle(model);
    return readable ? 0 : -1;
}

const char *model_title(const struct model *model)
{
    const struct process *shown = model->processes.at;

    VEC_EACH (process, &model->processes)
        if (shown->ending == ENDING_EXEC && process->pid == shown->pid &&
            process->host == shown->host)
            shown = process;
    return shown ? shown->command : "nothing";
}

void model_free(struct model *model)
{
    struct model_store *store = model->store;

    if (!store)
        return;
    VEC_EACH (process, &model->processes)
        free_store(process->store);
    VEC_EACH (map, &store->addresses)
        map_free(map);
    map_free(&store->children);
    VEC_EACH (cells, &store->cells)
        free(*cells);
    free(store->cells.at);
    map_free(&store->cell_places);
    generated_free(&store->generated);
    pool_free(&store->texts);
    pool_free(&store->listed);
    pool_free(&store->module_keys);
    pool_free(&store->function_keys);
    VEC_EACH (source, &store->sources)
        names_close(source);
    free(store->sources.at);
    region_free(&model->regions);
    recording_free(&model->recording);

    void *arrays[] = {
        model->processes.at, model->threads.at,   model->counters.at,
        model->events.at,    model->modules.at,   model->locations.at,
        model->frames.at,    model->functions.at, model->nodes.at,
        model->tallies.at,   model->gaps.at,      model->runs.at,
        model->problems.at,  model->notes.at,     model->metrics.at,
        model->settings.at,  store->addresses.at, store,
    };
    for (size_t i = 0; i < sizeof arrays / sizeof(void *); i++)
        free(arrays[i]);
    *model = (struct model){};
}
