/* Matches two runs' functions by names that last from one build to the next. */
#include <string.h>

#include "report/model/compare.h"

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

/* What one run has, for the other's modules to be looked up in. */
struct stock {
    struct pool builds;
    struct pool nameless; /* the names of the modules whose functions have none */
};

struct build_key {
    uint64_t kind, file_size, file_mtime, build_id_size;
    uint8_t build_id[sizeof((struct binary_id *)0)->build_id];
};

static struct build_key key_of(const struct binary_id *id)
{
    bool by_id = id->build_id_size;
    struct build_key key = {
        id->kind, by_id ? 0 : id->file_size, by_id ? 0 : id->file_mtime, id->build_id_size, {0}};

    memcpy(key.build_id, id->build_id, id->build_id_size);
    return key;
}

static struct stock stock_of(const struct model *model)
{
    struct stock stock = {};

    VEC_EACH (module, &model->modules) {
        struct build_key key = key_of(&module->id);
        pool_number(&stock.builds, &key, sizeof key);
    }
    VEC_EACH (function, &model->functions)
        if (!model->modules.at[function->module].named)
            pool_text(&stock.nameless, model->modules.at[function->module].name);
    return stock;
}

/* What of a module's code can be found again in the other run. */
enum matching { MATCH_ADDRESSES, MATCH_NAMES, MATCH_MODULE };

/* Against a build whose names are gone, each function would pass for a new one. */
static enum matching matching_of(struct comparison *comparison, const struct stock *other,
                                 const struct module *module)
{
    struct build_key key = key_of(&module->id);

    if (module->id.kind != BINARY_FILE || pool_find(&other->builds, &key, sizeof key) != NO_INDEX)
        return MATCH_ADDRESSES;
    if (!module->named ||
        pool_find(&other->nameless, module->name, strlen(module->name) + 1) == NO_INDEX)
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
        return memory_text(function->name);
    return memory_printf("[%s code in %s]", matching == MATCH_MODULE ? "all" : "unnamed",
                         module->flags & MODULE_MAIN ? "the program" : module->name);
}

/* Returns the compared function of each of one run's functions, for free(). */
static uint32_t *match_functions(struct comparison *comparison, enum side side)
{
    const struct model *model = comparison->models[side];
    uint32_t *matches = memory_zeroed(model->functions.count, sizeof *matches);
    enum matching *matchings = memory_zeroed(model->modules.count, sizeof *matchings);
    struct stock other = stock_of(comparison->models[!side]);

    for (size_t i = 0; i < model->modules.count; i++)
        matchings[i] = matching_of(comparison, &other, &model->modules.at[i]);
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
    pool_free(&other.builds);
    pool_free(&other.nameless);
    free(matchings);
    return matches;
}

void comparison_match_functions(struct comparison *comparison)
{
    /* The later run goes first, so that its modules are the ones shown. */
    comparison->matches[AFTER] = match_functions(comparison, AFTER);
    comparison->matches[BEFORE] = match_functions(comparison, BEFORE);
}
