/* Takes in the records of regions. */
#include <inttypes.h>
#include <string.h>

#include "report/model/store.h"
#include "report/util/text.h"

static_assert(REGION_MAX_COUNT == 16384 && REGION_MAX_DEPTH == 1024 && REGION_MAX_NAME == 255,
              "the words below give the limits");

static const struct {
    const char *noun, *rest;
} mistake_words[REGION_MISTAKES] = {
    [REGION_NOT_BEGUN] = {"end", "ignored: no such region was open on the thread; end each region "
                                 "once, on the thread that began it"},
    [REGION_NOT_ENDED] = {"call", "cut off by the end of an outer region; end each region, or use "
                                  "PMUSHIM_SCOPE"},
    [REGION_TOO_MANY] = {"call", "counted in the region around: a process has at most 16,384 "
                                 "regions; leave numbers out of the names"},
    [REGION_TOO_DEEP] = {"call", "counted in the region around: regions nest at most 1,024 deep; "
                                 "look for one that is not ended"},
    [REGION_LONG_NAME] = {"name", "cut to 255 bytes; those that start alike are one region, so "
                                  "shorten them"},
    [REGION_INTERRUPTED] = {"call", "left out: a signal handler interrupted another call; keep "
                                    "regions out of handlers"},
    [REGION_NO_BOOK] = {"call", "left out: the thread was not being measured, or no memory could "
                                "be spared; check `ulimit -v`"},
};

char *region_mistake_text(const struct regions *regions, enum region_mistake kind)
{
    const struct region_mistakes *mistakes = &regions->mistakes[kind];
    const char *name = mistakes->name;

    if (!mistakes->count)
        return nullptr;
    return memory_printf("regions: %" PRIu64 " %s%s%s%s%s %s", mistakes->count,
                         mistake_words[kind].noun, text_plural(mistakes->count, "s"),
                         name ? " (first \"" : "", name ? name : "", name ? "\")" : "",
                         mistake_words[kind].rest);
}

char *region_path(const struct regions *regions, uint32_t region)
{
    size_t size = 0;

    if (!region)
        return memory_printf("[no region]");
    for (uint32_t at = region; at; at = regions->list.at[at].parent)
        size += strlen(regions->list.at[at].name) + 1;

    char *path = memory_zeroed(size, 1), *end = path + size - 1;
    for (uint32_t at = region; at; at = regions->list.at[at].parent) {
        size_t length = strlen(regions->list.at[at].name);
        end = memcpy(end - length, regions->list.at[at].name, length);
        if (end > path)
            *--end = '/';
    }
    return path;
}

static bool is_selected(const struct model *model, uint32_t index)
{
    const struct region *region = &model->regions.list.at[index];
    const char *list = model->filter.regions;

    if (model->regions.list.at[region->parent].selected || filter_matches(list, region->name))
        return true;
    if (!strchr(list, '/'))
        return false;

    char *path = region_path(&model->regions, index);
    bool matches = filter_matches(list, path);
    free(path);
    return matches;
}

static uint32_t intern(struct model *model, uint32_t parent, const char *name)
{
    struct regions *regions = &model->regions;

    if (!regions->list.count)
        VEC_PUSH(&regions->list, (struct region){"", .selected = !model->filter.regions});
    if (regions->list.at[parent].depth == REGION_MAX_DEPTH)
        return parent;

    uint64_t key[] = {parent, (uintptr_t)name};
    uint32_t index = 1 + pool_number(&regions->keys, key, sizeof key);
    if (index == regions->list.count) {
        VEC_PUSH(
            &regions->list,
            (struct region){name, parent, (uint16_t)(regions->list.at[parent].depth + 1), false});
        regions->list.at[index].selected = is_selected(model, index);
    }
    return index;
}

/* The model's region for an id of a profile's. Streams may describe them in any order. */
static uint32_t resolve(struct model *model, struct process_store *store, uint32_t id)
{
    struct stored_region *stored = store->regions.at;

    while (!stored[id].region) {
        uint32_t outer = id;
        while (stored[outer].parent && !stored[stored[outer].parent].region)
            outer = stored[outer].parent;

        const char *name = stored[outer].name;
        stored[outer].region = intern(model, stored[stored[outer].parent].region,
                                      name ? name : store_text(model, "[unknown]"));
    }
    return stored[id].region;
}

uint32_t region_find(struct model *model, struct process_store *store, uint64_t id)
{
    if (!id)
        return 0;
    return id < store->regions.count ? resolve(model, store, (uint32_t)id)
                                     : intern(model, 0, store_text(model, "[unknown]"));
}

static void take_name(struct model *model, struct process_store *store, const struct record *record)
{
    const struct format_region *fixed = &record->region.fixed;
    const char *name = record->region.name;

    if (fixed->id > REGION_MAX_COUNT || fixed->parent >= fixed->id)
        return;
    while (store->regions.count <= fixed->id)
        VEC_PUSH(&store->regions, (struct stored_region){});
    store->regions.at[fixed->id].parent = fixed->parent;
    store->regions.at[fixed->id].name = store_text(model, *name ? name : "[unnamed]");
}

static void take_mistake(struct model *model, const struct format_region_mistake *stored)
{
    char name[sizeof stored->name + 1] = "";

    if (stored->kind >= REGION_MISTAKES)
        return;

    struct region_mistakes *mistakes = &model->regions.mistakes[stored->kind];
    mistakes->count += stored->count;
    if (!mistakes->name && *stored->name)
        mistakes->name = store_text(model, memcpy(name, stored->name, sizeof stored->name));
}

void region_describe(struct model *model, struct process_store *store, const struct record *record)
{
    if (record->type == RECORD_REGION)
        take_name(model, store, record);
    else if (record->type == RECORD_REGION_MISTAKE)
        take_mistake(model, &record->region_mistake);
}

void region_add_total(struct model *model, uint32_t thread, const struct record *record)
{
    const struct format_region_totals *stored = &record->region_totals;
    const struct process *process = &model->processes.at[model->threads.at[thread].process];
    uint32_t region = region_find(model, process->store, stored->region);

    if (region && model->regions.list.at[region].selected)
        VEC_PUSH(&model->regions.totals,
                 (struct region_total){region, thread, stored->flags, (uint32_t)record->cell_count,
                                       stored->calls, stored->elapsed, stored->usage,
                                       record->cells});
}

static int by_thread(const void *left, const void *right)
{
    const struct region_total *a = left, *b = right;

    return a->thread != b->thread ? ORDER(a->thread, b->thread) : ORDER(a->region, b->region);
}

void region_settle(struct model *model)
{
    VEC_SORT(&model->regions.totals, by_thread);
    for (enum region_mistake kind = 0; kind < REGION_MISTAKES; kind++)
        if (model->regions.mistakes[kind].count)
            store_note(model, region_mistake_text(&model->regions, kind));
}

void region_free(struct regions *regions)
{
    free(regions->list.at);
    free(regions->totals.at);
    pool_free(&regions->keys);
}
