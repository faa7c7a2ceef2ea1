/* Gives each location its frames, and each frame its function. */
#include <inttypes.h>
#include <string.h>

#include "report/model/store.h"
#include "report/model/stored_names.h"
#include "report/util/parallel.h"

struct job {
    uint32_t module;
    uint64_t cost;
    struct names names;
};

struct namer {
    struct model *model;
    const struct naming *naming;
    VEC(struct job) jobs;
    json_t *stored; /* a pack's names, or nullptr */
    json_t *kept;   /* the names that record kept; nullptr until they are needed */
};

static int by_address(const void *left, const void *right)
{
    return ORDER(((const struct place *)left)->address, ((const struct place *)right)->address);
}

static int slowest_first(const void *left, const void *right)
{
    const struct job *a = left, *b = right;

    return a->cost != b->cost ? ORDER(b->cost, a->cost) : ORDER(a->module, b->module);
}

static void plan_jobs(struct namer *namer)
{
    const struct model *model = namer->model;

    namer->jobs.count = namer->jobs.capacity = model->modules.count;
    namer->jobs.at = memory_zeroed(namer->jobs.count, sizeof *namer->jobs.at);
    for (size_t i = model->store->named_locations; i < model->locations.count; i++) {
        const struct location *location = &model->locations.at[i];
        struct job *job = &namer->jobs.at[location->module];
        job->module = location->module;
        VEC_PUSH(&job->names.places, (struct place){.address = location->address});
        job->cost =
            model->modules.at[job->module].id.kind == BINARY_KERNEL ? UINT64_MAX : job->cost + 1;
    }
    model->store->named_locations = model->locations.count;
    while (namer->naming->again && model->store->sources.count < model->modules.count)
        VEC_PUSH(&model->store->sources, (struct name_source){});
    VEC_SORT(&namer->jobs, slowest_first);
    while (namer->jobs.count && !namer->jobs.at[namer->jobs.count - 1].cost)
        namer->jobs.count--;
}

static bool is_users_file(const struct module *module)
{
    const char *path = module->path;
    bool is_systems = strncmp(path, "/lib", strlen("/lib")) == 0 ||
                      (strncmp(path, "/usr/", strlen("/usr/")) == 0 &&
                       strncmp(path, "/usr/local/", strlen("/usr/local/")) != 0 &&
                       strncmp(path, "/usr/src/", strlen("/usr/src/")) != 0);

    return path[0] == '/' && !is_systems && !(module->flags & MODULE_SHIM);
}

static void run_job(void *context, size_t index)
{
    const struct namer *namer = context;
    const struct naming *naming = namer->naming;
    struct job *job = &namer->jobs.at[index];
    struct module *module = &namer->model->modules.at[job->module];
    const struct name_search search = {
        naming->symfs, naming->inlines || naming->lines, naming->lines,
        naming->again ? &namer->model->store->sources.at[job->module] : nullptr};

    if (job->module == MODEL_MODULE_GENERATED)
        generated_name(namer->model, &job->names);
    if (module->id.kind == BINARY_NONE || (naming->only_users_files && !is_users_file(module)))
        return;
    if (naming->progress)
        naming->progress(module->name, index, namer->jobs.count);
    VEC_SORT(&job->names.places, by_address);
    if (!stored_names_find(namer->stored, module, &job->names))
        names_find(&job->names, &module->id, &search);
    module->named = !job->names.problem;
}

static void use_kept_names(struct namer *namer, struct job *job)
{
    struct module *module = &namer->model->modules.at[job->module];

    if (!namer->kept)
        namer->kept = stored_names_load_ranges(&namer->model->recording);
    module->named = stored_names_find_ranges(namer->kept, module, &job->names);
    store_note(namer->model,
               memory_printf(module->named ? "only the function names that record kept for %s: %s"
                                           : "no names for %s: %s",
                             module->path, job->names.problem));
}

static uint32_t add_function(struct namer *namer, struct function function)
{
    struct model *model = namer->model;
    const struct module *module = &model->modules.at[function.module];

    function.name = store_text(model, function.name);
    uint64_t key[] = {(uintptr_t)function.name, function.module, function.inlined};
    uint32_t index = pool_number(&model->store->function_keys, key, sizeof key);
    if (index == model->functions.count) {
        function.selected = filter_matches(model->filter.symbols, function.name) &&
                            (filter_matches(model->filter.modules, module->name) ||
                             filter_matches(model->filter.modules, module->path));
        VEC_PUSH(&model->functions, function);
    }
    return index;
}

static uint32_t add_outer_function(struct namer *namer, uint32_t index, const struct place *place)
{
    const struct module *module = &namer->model->modules.at[index];
    enum function_kind kind = FUNCTION_UNNAMED;
    char *name;

    if (place->name)
        return add_function(namer, (struct function){.name = place->name, .module = index});
    if (index == MODEL_MODULE_MARKS)
        name = mark_name(place->address, &kind);
    else if (index == MODEL_MODULE_GENERATED)
        name = memory_printf("[generated code]");
    else if (module->id.kind == BINARY_KERNEL)
        name = memory_text(module->name);
    else
        name = memory_printf("%s+0x%" PRIx64, module->name,
                             place->size ? place->start : place->address);

    uint32_t function = add_function(
        namer, (struct function){.name = name, .module = index, .kind = (uint8_t)kind});
    free(name);
    return function;
}

static void add_frame(struct namer *namer, uint32_t function, const struct source_line *source)
{
    struct frame frame = {.function = function};

    if (source && source->file && namer->naming->lines) {
        frame.file = store_text(namer->model, source->file);
        frame.line = source->line;
    }
    VEC_PUSH(&namer->model->frames, frame);
}

static void name_location(struct namer *namer, uint32_t module, const struct place *place)
{
    struct model *model = namer->model;
    uint32_t index = store_location(model, module, place->address);
    struct location *location = &model->locations.at[index];
    size_t count = place->lines.count;
    /* Without inlined frames, the function takes the innermost line. */
    size_t first = namer->naming->inlines || !count ? 0 : count - 1;

    location->start = place->start;
    location->size = place->size;
    location->first_frame = (uint32_t)model->frames.count;
    add_frame(namer, add_outer_function(namer, module, place),
              count ? &place->lines.at[first] : nullptr);
    for (size_t i = first + 1; i < count; i++) {
        const struct source_line *source = &place->lines.at[i];
        struct function function = {.name = source->inlined, .module = module, .inlined = true};
        add_frame(namer, add_function(namer, function), source);
    }
    location->frame_count = (uint32_t)model->frames.count - location->first_frame;
}

static bool is_selected(const struct model *model, const struct location *location)
{
    for (size_t i = 0; i < location->frame_count; i++)
        if (model->functions.at[model->frames.at[location->first_frame + i].function].selected)
            return true;
    return false;
}

static size_t keep_selected(const struct model *model, struct tally *tallies, size_t count)
{
    size_t kept = 0;

    for (size_t i = 0; i < count; i++)
        if (!model->nodes.at[tallies[i].node].dropped)
            tallies[kept++] = tallies[i];
    return kept;
}

static void drop_unselected(struct model *model)
{
    for (size_t i = model->store->last_judged + 1; i < model->nodes.count; i++) {
        struct node *node = &model->nodes.at[i];
        node->dropped = (!node->parent || model->nodes.at[node->parent].dropped) &&
                        !is_selected(model, &model->locations.at[node->location]);
    }
    model->store->last_judged = model->nodes.count - 1;
    model->tallies.count = keep_selected(model, model->tallies.at, model->tallies.count);
    model->gaps.count = keep_selected(model, model->gaps.at, model->gaps.count);
}

void model_name(struct model *model, const struct naming *naming)
{
    struct namer namer = {.model = model, .naming = naming};

    namer.stored = stored_names_load(&model->recording);
    plan_jobs(&namer);
    parallel_run(namer.jobs.count, run_job, &namer);
    VEC_EACH (job, &namer.jobs) {
        if (job->names.problem)
            use_kept_names(&namer, job);
        VEC_EACH (place, &job->names.places)
            name_location(&namer, job->module, place);
        names_free(&job->names);
    }
    generated_explain(model);
    json_decref(namer.stored);
    json_decref(namer.kept);
    free(namer.jobs.at);
    if (filter_has_code(&model->filter))
        drop_unselected(model);
}
