/* Turns the records of a process's streams into threads, and samples on the model's tree. */
#include <string.h>

#include "report/model/seam.h"
#include "report/model/store.h"

/* A stack of the model's, in the region with this id in the file. */
struct stack {
    uint32_t node, region;
};

struct walk {
    struct model *model;
    const struct process *process;
    const struct walk_sink *sink;
    uint64_t origin; /* the start of the profile that is being read */
    bool has_seams;
    bool goes_on; /* in a later profile */
    struct seams seams;
    uint32_t process_index;
    uint32_t thread; /* NO_INDEX while the stream's thread is filtered out */
    bool has_thread;
    VEC(struct stack) nodes; /* the stream's nodes to the model's */
    VEC(uint16_t) states;    /* of each of those */
    uint16_t state;          /* of the frame or the stack that was last taken */
    bool nodes_lost;         /* so the numbers of later nodes are not known */
    bool damaged;
    uint64_t module_id; /* of the last frame, which the next most often shares */
    uint32_t module;
    struct generated_walk generated;
};

static void begin_thread(struct walk *walk, struct thread *thread)
{
    const struct filter *filter = &walk->model->filter;
    bool kept = filter_matches_number(filter->tids, thread->tid) &&
                (filter_matches(filter->comms, thread->name) ||
                 filter_matches(filter->comms, walk->process->command));

    thread->process = walk->process_index;
    walk->has_thread = true;
    walk->thread = walk->has_seams ? seams_continue(&walk->seams, thread) : NO_INDEX;
    if (walk->thread != NO_INDEX && walk->sink->thread_grew)
        walk->sink->thread_grew(walk->sink->context, walk->thread, thread);
    if (walk->thread != NO_INDEX || !kept)
        return;
    walk->thread = walk->sink->thread(walk->sink->context, thread);
    if (walk->has_seams)
        seams_begin(&walk->seams, thread, walk->thread);
}

static void take_thread(struct walk *walk, const struct record *record)
{
    const struct format_thread *stored = &record->thread;
    char name[sizeof stored->name + 1] = "";
    struct thread thread = {
        .tid = stored->tid,
        .name = memcpy(name, stored->name, sizeof stored->name),
        .source = stored->source < SOURCES ? stored->source : SOURCE_NONE,
        .cause = stored->cause,
        .flags = stored->flags,
        .cell_count = (uint16_t)record->cell_count,
        .started = walk->origin + stored->started,
        .ended =
            walk->origin + (stored->updated > stored->started ? stored->updated : stored->started),
        .cpu_before = stored->cpu_before,
        .usage = stored->usage,
        .cells = record->cells,
    };

    if (stored->flags & (THREAD_MACHINE | THREAD_REST)) {
        bool machine = stored->flags & THREAD_MACHINE;
        thread.kind = machine ? THREAD_KIND_MACHINE : THREAD_KIND_OVERFLOW;
        thread.name = machine ? "[machine]" : "[no room for a profile]";
        thread.tid = 0;
        thread.usage = (struct format_usage){};
    } else if (!*name) {
        thread.name = walk->process->command;
    }
    thread.name = store_text(walk->model, thread.name);
    begin_thread(walk, &thread);
}

static uint32_t take_frame(struct walk *walk, uint32_t parent, uint64_t id, uint64_t address)
{
    if (id != walk->module_id) {
        walk->module_id = id;
        walk->module = map_find(&walk->process->store->modules, id);
    }
    walk->state = id == MODULE_MARK && state_is_one(address) ? (uint16_t)address : STATE_ON_CPU;
    if (walk->state != STATE_ON_CPU)
        return parent;
    if (walk->module == NO_INDEX ||
        (id == MODULE_MARK && address > MARK_KERNEL && address != MARK_LOST_FRAME))
        return store_mark(walk->model, parent, MARK_UNKNOWN);
    if (walk->module == MODEL_MODULE_GENERATED ||
        (walk->generated.has_frames && id >= MODULE_FIRST_LOADED))
        return generated_frame(&walk->generated, parent, walk->module, address);
    return store_frame(walk->model, parent, walk->module, id == MODULE_KERNEL ? ~address : address);
}

static struct stack take_stack(struct walk *walk, struct record *record)
{
    struct stack stack = {};
    uint64_t id, address;

    walk->state = STATE_ON_CPU;
    walk->generated.time = record->sample.time;
    if (record->sample.node > walk->nodes.count) {
        walk->damaged = walk->nodes_lost = true;
        stack.node = store_mark(walk->model, 0, MARK_CUT_DAMAGE);
    } else if (record->sample.node) {
        stack = walk->nodes.at[record->sample.node - 1];
        walk->state = walk->states.at[record->sample.node - 1];
    }
    for (uint64_t i = 0; i < record->sample.frame_count; i++) {
        record_next_frame(record, &id, &address);
        if (id == MODULE_MARK && address - MARK_REGION < MARK_REGION_BASE)
            stack.region = stack.region * MARK_REGION_BASE + (uint32_t)(address - MARK_REGION);
        else
            stack.node = take_frame(walk, stack.node, id, address);
        if (!walk->nodes_lost) {
            VEC_PUSH(&walk->nodes, stack);
            VEC_PUSH(&walk->states, walk->state);
        }
    }
    if (walk->generated.has_frames)
        stack.node = generated_renew(&walk->generated, stack.node);
    if (!stack.node)
        stack.node = store_mark(walk->model, 0, MARK_NO_STACK);
    return stack;
}

static bool is_wanted(const struct walk *walk, uint64_t time)
{
    const struct filter *filter = &walk->model->filter;

    return walk->thread != NO_INDEX && time >= filter->from &&
           (!filter->until || time < filter->until);
}

/* Returns whether a wall-clock sample passes the filter on states. */
static bool take_state(const struct walk *walk, struct tally *sample, uint64_t time)
{
    struct model *model = walk->model;
    int8_t *verdict = &model->store->state_verdicts[walk->state];

    if (!*verdict)
        *verdict = state_matches(model->filter.states, walk->state) ? 1 : -1;
    if (*verdict > 0 && model->filter.shows_states)
        sample->node = store_mark(model, sample->node, walk->state);
    if (*verdict > 0 && walk->sink->wall_sample)
        walk->sink->wall_sample(walk->sink->context, sample, walk->state, time);
    return *verdict > 0;
}

static void take_sample(struct walk *walk, struct record *record)
{
    uint64_t time = walk->origin + record->sample.time;
    struct model *model = walk->model;
    struct stack stack = model->filter.counters_only ? (struct stack){} : take_stack(walk, record);
    uint32_t region = stack.region ? region_find(model, walk->process->store, stack.region) : 0;
    bool is_selected = region ? model->regions.list.at[region].selected : !model->filter.regions;
    uint32_t event = walk->process->store->sampled[record->sample.event];

    if (!walk->has_thread)
        begin_thread(walk, &(struct thread){.name = store_text(walk->model, "[unknown thread]"),
                                            .kind = THREAD_KIND_ORPHAN});
    struct tally sample = {walk->thread,    stack.node, region,
                           (uint16_t)event, 1,          record->sample.weight};
    if (event != NO_INDEX && is_selected && is_wanted(walk, time) &&
        (!(walk->model->events.at[event].flags & EVENT_WALL) || take_state(walk, &sample, time)))
        walk->sink->sample(walk->sink->context, &sample, time);
}

static void take_snapshot(struct walk *walk, struct record *record)
{
    uint64_t time = walk->origin + record->snapshot.time;

    if (!walk->sink->snapshot || !walk->has_thread || !is_wanted(walk, time))
        return;
    if (walk->has_seams)
        seams_shift(&walk->seams, record);
    walk->sink->snapshot(walk->sink->context, walk->thread, record, time);
}

static void take_region_total(struct walk *walk, struct record *record)
{
    if (walk->goes_on)
        record->region_totals.flags &= ~(uint32_t)REGION_OPEN;
    if (walk->sink->region_total && walk->has_thread && walk->thread != NO_INDEX)
        walk->sink->region_total(walk->sink->context, walk->thread, record);
}

struct walk *walk_open(struct model *model, uint32_t process, const struct walk_sink *sink)
{
    struct walk *walk = memory_zeroed(1, sizeof *walk);

    *walk = (struct walk){
        .model = model,
        .sink = sink,
        .generated = {.model = model,
                      .image = model->processes.at[process].store->profile->header.image,
                      .header = &model->processes.at[process].store->profile->header},
        .origin = model->processes.at[process].started,
        .process_index = process,
        .state = STATE_ON_CPU,
        .module_id = MODULE_MARK,
        .module = MODEL_MODULE_MARKS};
    return walk;
}

void walk_record(struct walk *walk, struct record *record)
{
    walk->process = &walk->model->processes.at[walk->process_index];
    switch (record->type) {
    case RECORD_SAMPLE:
        take_sample(walk, record);
        break;
    case RECORD_THREAD:
        take_thread(walk, record);
        break;
    case RECORD_SNAPSHOT:
        take_snapshot(walk, record);
        break;
    case RECORD_SCHED:
    case RECORD_SWITCHES:
    case RECORD_THROTTLING:
        if (walk->sink->sched && walk->has_thread && walk->thread != NO_INDEX)
            walk->sink->sched(walk->sink->context, walk->thread, record, walk->origin);
        break;
    case RECORD_REGION_TOTALS:
        take_region_total(walk, record);
        break;
    case RECORD_STREAM:
        walk->nodes.count = walk->states.count = 0;
        walk->has_thread = walk->nodes_lost = false;
        break;
    case RECORD_LOSS:
        walk->nodes_lost = true;
        break;
    default:
        break;
    }
}

bool walk_close(struct walk *walk)
{
    bool whole = !walk->damaged;

    seams_free(&walk->seams);
    free(walk->nodes.at);
    generated_walk_free(&walk->generated);
    free(walk->states.at);
    free(walk);
    return whole;
}

static void walk_profile(struct walk *walk, const struct profile *profile)
{
    struct record_cursor cursor = {.profile = profile};
    struct record record;

    walk->origin = profile->header.start_realtime - walk->model->start_realtime;
    walk->generated.header = &profile->header;
    walk->damaged = false;
    walk->goes_on = profile->header.ending == ENDING_ROTATED;
    while (record_next(&cursor, &record))
        walk_record(walk, &record);
    profile_rest(profile);
    if (walk->damaged || cursor.damaged || profile->damaged || profile->truncated)
        store_note(walk->model, memory_printf("%s is %s; showing what could be read", profile->path,
                                              profile->truncated ? "truncated" : "damaged"));
}

void walk_process(struct model *model, uint32_t process, const struct walk_sink *sink)
{
    const struct process_store *store = model->processes.at[process].store;
    struct walk *walk = walk_open(model, process, sink);

    walk->has_seams = store->later.count;
    walk_profile(walk, store->profile);
    VEC_EACH (later, &store->later)
        walk_profile(walk, *later);
    walk_close(walk);
}
