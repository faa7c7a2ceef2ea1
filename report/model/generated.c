#include "report/model/generated.h"

#include <string.h>

#include "include/units.h"
#include "report/model/store.h"
#include "report/symbols/code_name.h"

enum { MOST_ANCESTORS = 256, WORTH_ADVICE_PERCENT = 1 };

/* An address that has had several names gets a location for each, at some multiple of this. */
constexpr uint64_t NEXT_USE = UINT64_C(1) << 48 | 1;

/* The generated code of one process image. */
struct code_space {
    struct code_map map;
    struct code_space *parent; /* if it was forked */
    uint64_t forked;
    const struct code_runtime *runtime; /* or nullptr */
    bool is_enabled, reads_frames, is_sampled;
};

/* What a location in generated code stands for. */
struct code_use {
    uint64_t address, start, size;
    const char *name;
    bool is_entered; /* a trampoline, together with the frame that it called */
    uint64_t key;    /* the address of its location */
};

struct renewal {
    uint32_t node;
    uint64_t from, until;
    size_t entries;
};

static struct code_space *space_of(struct generated *generated, uint64_t image)
{
    uint32_t index = map_intern(&generated->by_image, image, (uint32_t)generated->spaces.count);

    if (index == generated->spaces.count)
        VEC_PUSH(&generated->spaces, memory_zeroed(1, sizeof(struct code_space)));
    return generated->spaces.at[index];
}

void generated_take(struct model *model, const struct profile *profile, const struct record *record)
{
    struct generated *generated = &model->store->generated;
    uint64_t image = profile->header.image;

    if (record->type == RECORD_CODE && !model->filter.counters_only) {
        code_map_add(&space_of(generated, image)->map, &record->code.fixed,
                     pool_text(&model->store->texts, record->code.name));
        generated->entries++;
    } else if (record->type == RECORD_CODE_PARENT) {
        struct code_space *space = space_of(generated, image);
        space->parent = space_of(generated, record->code_parent.image);
        space->forked = record->code_parent.time;
    } else if (record->type == RECORD_INFO && strcmp(record->info.key, INFO_OUR_MAP) == 0) {
        space_of(generated, image)->is_enabled = true;
    } else if (record->type == RECORD_INFO && strcmp(record->info.key, INFO_READS_FRAMES) == 0) {
        space_of(generated, image)->reads_frames = true;
    } else if (record->type == RECORD_MODULE && code_runtime_of(record->module.path)) {
        space_of(generated, image)->runtime = code_runtime_of(record->module.path);
    }
}

static void take_filtered(struct model *model)
{
    model->store->generated.has_filtered = true;
    VEC_EACH (profile, &model->recording.profiles) {
        struct record_cursor cursor = {.profile = profile};
        struct record record;
        if (!profile->unusable && !filter_matches_number(model->filter.pids, profile->header.pid))
            while (record_next(&cursor, &record))
                generated_take(model, profile, &record);
    }
}

/* A forked process runs its parent's code until it makes its own at that address. */
static struct code_found find(struct code_space *space, uint64_t address, uint64_t time)
{
    struct code_found own = code_map_find(&space->map, address, time);

    for (size_t i = 0; own.since > time && space->parent && i < MOST_ANCESTORS; i++) {
        struct code_found inherited = code_map_find(&space->parent->map, address, space->forked);
        if (inherited.since <= space->forked || (inherited.name && !own.name)) {
            inherited.until = own.since;
            return inherited;
        }
        space = space->parent;
    }
    return own;
}

/* Returns the address of the location that stands for this. */
static uint64_t key_of(struct generated *generated, struct code_use use)
{
    uint64_t meaning[] = {use.address, (uintptr_t)use.name, use.is_entered};
    uint32_t index = pool_number(&generated->by_meaning, meaning, sizeof meaning);

    if (index == generated->uses.count) {
        use.key = use.address;
        for (uint64_t step = index + 1;
             map_intern(&generated->by_address, use.key, index) != index;)
            use.key += NEXT_USE * step++;
        VEC_PUSH(&generated->uses, use);
    }
    return generated->uses.at[index].key;
}

static struct code_use use_at(const struct generated *generated, uint64_t key)
{
    return generated->uses.at[map_find(&generated->by_address, key)];
}

/* Names the use, and lowers until to when that no longer holds. */
static uint64_t locate(struct generated_walk *walk, struct code_use use, uint64_t time,
                       uint64_t *until)
{
    struct generated *generated = &walk->model->store->generated;
    struct code_space *space = space_of(generated, walk->image);

    space->is_sampled = true;
    if (space->parent && walk->model->filter.pids && !generated->has_filtered)
        take_filtered(walk->model);

    struct code_found found = find(space, use.address, time);
    *until = found.until < *until ? found.until : *until;
    use.start = found.start;
    use.size = found.size;
    use.name = found.name;
    return key_of(generated, use);
}

/* All that a trampoline does is to call the interpreter, so that frame is merged into it: the time
 * spent interpreting a function is then the function's own. */
static uint32_t add_frame(struct model *model, uint32_t parent, uint32_t module, uint64_t address)
{
    struct generated *generated = &model->store->generated;
    const struct node *outer = &model->nodes.at[parent];
    const struct location *location = &model->locations.at[outer->location];

    if (parent && location->module == MODEL_MODULE_GENERATED &&
        model->modules.at[module].id.kind == BINARY_FILE) {
        struct code_use use = use_at(generated, location->address);
        if (use.name && !use.is_entered && !(use.address & FORMAT_CODE_KEY) &&
            code_name_is_trampoline(use.name)) {
            use.is_entered = true;
            return store_frame(model, outer->parent, MODEL_MODULE_GENERATED,
                               key_of(generated, use));
        }
    }
    return store_frame(model, parent, module, address);
}

/* A sample's time is rounded down to a microsecond, and the time of a name is not. */
static uint64_t monotonic(const struct generated_walk *walk)
{
    return walk->header->start_monotonic + walk->time + NS_PER_US - 1;
}

uint32_t generated_frame(struct generated_walk *walk, uint32_t parent, uint32_t module,
                         uint64_t address)
{
    uint64_t until = UINT64_MAX;

    if (module == MODEL_MODULE_GENERATED)
        address = locate(walk, (struct code_use){.address = address}, monotonic(walk), &until);
    if (!walk->has_frames)
        walk->entries = walk->model->store->generated.entries;
    walk->has_frames = true;
    walk->may_change |= until != UINT64_MAX;
    return add_frame(walk->model, parent, module, address);
}

static struct renewal renew(struct generated_walk *walk, uint32_t node, uint64_t time)
{
    struct model *model = walk->model;
    struct generated *generated = &model->store->generated;
    uint32_t index = map_intern(&walk->by_node, node, (uint32_t)walk->renewals.count);

    if (index == walk->renewals.count)
        VEC_PUSH(&walk->renewals, (struct renewal){});

    struct renewal renewal = walk->renewals.at[index];
    if (!node)
        return (struct renewal){0, 0, UINT64_MAX, generated->entries};
    if (time >= renewal.from && time < renewal.until && renewal.entries == generated->entries)
        return renewal;
    renewal = renew(walk, model->nodes.at[node].parent, time);

    struct location location = model->locations.at[model->nodes.at[node].location];
    if (location.module == MODEL_MODULE_GENERATED) {
        location.address = locate(walk, use_at(generated, location.address), time, &renewal.until);
        renewal.from = time;
    }
    renewal.node = add_frame(model, renewal.node, location.module, location.address);
    return walk->renewals.at[index] = renewal;
}

uint32_t generated_renew(struct generated_walk *walk, uint32_t node)
{
    /* In a live profile, a name may come after the first samples in its code. */
    bool is_settled = !walk->may_change && walk->entries == walk->model->store->generated.entries;

    return is_settled ? node : renew(walk, node, monotonic(walk)).node;
}

void generated_walk_free(struct generated_walk *walk)
{
    map_free(&walk->by_node);
    free(walk->renewals.at);
}

void generated_name(const struct model *model, struct names *names)
{
    VEC_EACH (place, &names->places) {
        struct code_use use = use_at(&model->store->generated, place->address);
        if (!use.name)
            continue;
        place->name = code_name_readable(names, use.name);
        place->start = place->address - (use.address - use.start);
        place->size = use.size;
    }
}

static bool has_names(const struct code_space *space)
{
    for (size_t i = 0; space && i < MOST_ANCESTORS; i++, space = space->parent)
        if (space->map.entries.count || space->is_enabled)
            return true;
    return false;
}

static bool is_turned_off(const struct model *model)
{
    VEC_EACH (setting, &model->settings)
        if (strcmp(*setting, "jit=off") == 0)
            return true;
    return false;
}

/* A kind of code, such as [WebAssembly], is no function's name. */
static bool lacks_name(struct code_use use)
{
    return !use.name || (use.address & FORMAT_CODE_KEY && *use.name == '[');
}

static bool has_much_unnamed(const struct model *model)
{
    uint64_t all = 0, unnamed = 0;

    VEC_EACH (tally, &model->tallies) {
        const struct location *leaf = &model->locations.at[model->nodes.at[tally->node].location];
        all += tally->samples;
        if (tally->node && leaf->module == MODEL_MODULE_GENERATED &&
            lacks_name(use_at(&model->store->generated, leaf->address)))
            unnamed += tally->samples;
    }
    return unnamed * 100 > all * WORTH_ADVICE_PERCENT;
}

void generated_explain(struct model *model)
{
    const char *advice_for_rest = nullptr;

    VEC_EACH (each, &model->store->generated.spaces) {
        const struct code_space *space = *each;
        if (!space->runtime || !(space->runtime->is_interpreter || space->is_sampled))
            continue;
        if (space->reads_frames && space->runtime->advice_for_rest)
            advice_for_rest = space->runtime->advice_for_rest;
        else if (!space->reads_frames && !has_names(space) && !is_turned_off(model))
            store_line(model, &model->notes, space->runtime->advice);
    }
    if (advice_for_rest && has_much_unnamed(model))
        store_line(model, &model->notes, advice_for_rest);
}

void generated_free(struct generated *generated)
{
    VEC_EACH (space, &generated->spaces) {
        code_map_free(&(*space)->map);
        free(*space);
    }
    free(generated->spaces.at);
    free(generated->uses.at);
    pool_free(&generated->by_meaning);
    map_free(&generated->by_image);
    map_free(&generated->by_address);
}
