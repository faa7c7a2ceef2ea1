/* Merges two runs' call trees by names that last from one build to the next. */
#include <string.h>

#include "report/model/compare.h"

struct merger {
    struct comparison *comparison;
    struct map children; /* a call and a function to a call */
    uint32_t *open;      /* for each function, how many of its calls the walk is inside */
};

/* Compilers number the copies that they make of a function, and not the same way twice. */
static size_t length_without_clone(const char *name)
{
    static const char *const endings[] = {" [clone ",   ".constprop.", ".isra.", ".part.",
                                          ".lto_priv.", ".llvm.",      ".cold"};
    size_t length = strlen(name);

    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        const char *found = strstr(name, endings[i]);
        if (!found || found == name || (size_t)(found - name) >= length)
            continue;
        /* In Go, "main.coldStart" and "main.part.Run" are whole names. */
        const char *rest = found + strlen(endings[i]);
        if (!*rest || strchr(".0123456789", *rest))
            length = (size_t)(found - name);
    }
    return length;
}

static bool has_build(const struct model *model, const struct binary_id *id)
{
    VEC_EACH (module, &model->modules) {
        const struct binary_id *other = &module->id;
        if (other->kind == id->kind && other->build_id_size == id->build_id_size &&
            memcmp(other->build_id, id->build_id, id->build_id_size) == 0 &&
            (id->build_id_size ||
             (other->file_size == id->file_size && other->file_mtime == id->file_mtime)))
            return true;
    }
    return false;
}

/* What of a module's code can be found again in the other run. */
enum matching { MATCH_ADDRESSES, MATCH_NAMES, MATCH_MODULE };

static bool lost_names(const struct model *model, const char *name)
{
    VEC_EACH (module, &model->modules) {
        if (module->named || strcmp(module->name, name) != 0)
            continue;
        VEC_EACH (function, &model->functions)
            if (&model->modules.at[function->module] == module)
                return true;
    }
    return false;
}

/* Against a build whose names are gone, each function would pass for a new one. */
static enum matching matching_of(struct comparison *comparison, enum side side,
                                 const struct module *module)
{
    const struct model *other = comparison->models[!side];

    if (module->id.kind != BINARY_FILE || has_build(other, &module->id))
        return MATCH_ADDRESSES;
    if (!module->named || !lost_names(other, module->name))
        return module->named ? MATCH_NAMES : MATCH_MODULE;
    VEC_PUSH(&comparison->notes,
             memory_printf("%s is compared as a whole, since the names of its other build are "
                           "gone; run `pmushim pack` before a rebuild, and compare the pack",
                           module->name));
    return MATCH_MODULE;
}

static char *lasting_name(const struct function *function, const struct module *module,
                          enum matching matching)
{
    if (function->kind == FUNCTION_NAMED && matching != MATCH_MODULE)
        return memory_printf("%.*s", (int)length_without_clone(function->name), function->name);
    if (matching == MATCH_ADDRESSES)
        return memory_printf("%s", function->name);
    return memory_printf("[%s code in %s]", matching == MATCH_MODULE ? "all" : "unnamed",
                         module->flags & MODULE_MAIN ? "the program" : module->name);
}

/* Returns the compared function of each of one run's functions, for free(). */
static uint32_t *match_functions(struct comparison *comparison, enum side side)
{
    const struct model *model = comparison->models[side];
    uint32_t *matches = memory_zeroed(model->functions.count, sizeof *matches);
    enum matching *matchings = memory_zeroed(model->modules.count, sizeof *matchings);

    for (size_t i = 0; i < model->modules.count; i++)
        matchings[i] = matching_of(comparison, side, &model->modules.at[i]);
    for (size_t i = 0; i < model->functions.count; i++) {
        const struct function *function = &model->functions.at[i];
        const struct module *module = &model->modules.at[function->module];
        char *name = lasting_name(function, module, matchings[function->module]);
        const char *kept = pool_text(&comparison->names, name);
        matches[i] = pool_number(&comparison->names, name, strlen(name) + 1);
        if (matches[i] == comparison->functions.count)
            VEC_PUSH(&comparison->functions,
                     (struct compared_function){kept, module, function->kind, false});
        comparison->functions.at[matches[i]].selected |= function->selected;
        free(name);
    }
    free(matchings);
    return matches;
}

static uint32_t child_of(struct merger *merger, uint32_t parent, uint32_t function)
{
    struct call_tree *tree = &merger->comparison->tree;
    uint32_t fresh = (uint32_t)tree->calls.count;
    uint32_t child = map_intern(&merger->children, map_pair(parent, function), fresh);

    if (child == fresh) {
        struct call call = {parent, 0, tree->calls.at[parent].first_child, function, 0};
        tree->calls.at[parent].first_child = child;
        VEC_PUSH(&tree->calls, call);
    }
    return child;
}

/* Returns the merged call of each of one run's calls, for free(). */
static uint32_t *add_calls(struct merger *merger, const struct call_tree *own, enum side side)
{
    const struct model *model = merger->comparison->models[side];
    uint32_t *functions = match_functions(merger->comparison, side);
    uint32_t *merged = memory_zeroed(own->calls.count, sizeof *merged);

    for (size_t i = 1; i < own->calls.count; i++)
        merged[i] = child_of(merger, merged[own->calls.at[i].parent],
                             functions[calls_function(own, model, i)]);
    free(functions);
    return merged;
}

static void add_weights(struct comparison *comparison, const struct call_tree *own,
                        const uint32_t *merged, enum side side)
{
    for (size_t i = 0; i < comparison->events.count; i++) {
        size_t event =
            (size_t)(comparison->events.at[i].of[side] - comparison->models[side]->events.at);
        for (size_t call = 0; call < own->calls.count; call++)
            weight_add(calls_weight(&comparison->tree, merged[call], SIDES * i + side),
                       calls_weight(own, call, event));
    }
}

static void enter_call(void *context, uint32_t call)
{
    struct merger *merger = context;
    const struct call_tree *tree = &merger->comparison->tree;
    uint32_t function = tree->calls.at[call].frame;
    bool outermost = !merger->open[function]++;

    for (size_t event = 0; event < tree->events; event++) {
        struct weight part = *calls_weight(tree, call, event);
        part.total = outermost ? part.total : 0;
        weight_add(&merger->comparison->weights[function * tree->events + event], &part);
    }
}

static void leave_call(void *context, uint32_t call)
{
    struct merger *merger = context;

    merger->open[merger->comparison->tree.calls.at[call].frame]--;
}

void comparison_merge_calls(struct comparison *comparison)
{
    struct merger merger = {.comparison = comparison};
    struct call_tree *tree = &comparison->tree, own[SIDES];
    uint32_t *merged[SIDES];

    tree->events = SIDES * comparison->events.count;
    VEC_PUSH(&tree->calls, (struct call){0});
    /* The later run goes first, so that its modules are the ones shown. */
    for (int side = AFTER; side >= BEFORE; side--) {
        calls_build(&own[side], comparison->models[side], 0, true);
        merged[side] = add_calls(&merger, &own[side], (enum side)side);
    }
    map_free(&merger.children);
    tree->weights = memory_zeroed(tree->calls.count * tree->events, sizeof *tree->weights);
    for (enum side side = BEFORE; side < SIDES; side++) {
        add_weights(comparison, &own[side], merged[side], side);
        calls_free(&own[side]);
        free(merged[side]);
    }
    comparison->weights =
        memory_zeroed(comparison->functions.count * tree->events, sizeof *comparison->weights);
    merger.open = memory_zeroed(comparison->functions.count, sizeof *merger.open);
    calls_visit(tree, enter_call, leave_call, &merger);
    free(merger.open);
}
