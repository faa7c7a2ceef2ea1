#include "config/load.h"

#include <string.h>
#include <sys/mman.h>

#include "config/assign.h"
#include "config/ini_file.h"
#include "config/suggest.h"
#include "include/format.h"

static void refuse_variable(struct loader *loader, struct span name)
{
    enum setting_id id = setting_find(name);
    struct suggestion suggestion = {.typed = span_after(name, strlen(SETTING_PREFIX))};

    /* The shared prefix would make every name look close, so only what follows it is compared. */
    for (enum setting_id known = 0; known < SETTING_IDS; known++) {
        size_t before = suggestion.phrase[0] ? suggestion.distance : SIZE_MAX;
        suggestion_offer(&suggestion, span_of(setting_table[known].key));
        if (suggestion.phrase[0] && suggestion.distance < before)
            id = known;
    }
    if (id == SETTING_IDS)
        problem_report(loader->problems, "%.*s: unknown variable; see `pmushim record --help`",
                       SPAN_SHOWN(name));
    else
        problem_report(loader->problems, "%.*s: unknown variable (did you mean %s?)",
                       SPAN_SHOWN(name), setting_table[id].variable);
    loader->mistakes++;
}

/* An empty variable counts as unset, and of two with one name the first holds, as for getenv. */
static void find_variables(struct loader *loader, char *const *envp, const char **values)
{
    for (; envp && *envp; envp++) {
        if (**envp == 'H' && !strncmp(*envp, "HOME=", 5) && (*envp)[5])
            loader->home = *envp + 5;
        if (folded(**envp) != 'p' || folded((*envp)[1]) != 'm')
            continue;
        struct span value = span_of(*envp);
        struct span name = span_cut(&value, "=");
        if (!span_is(span_first(name, strlen(SETTING_PREFIX)), SETTING_PREFIX) ||
            span_is(name, SETTINGS_STATE_VARIABLE) || !span_trim(value).size)
            continue;
        enum setting_id id = setting_find(name);
        if (id == SETTING_IDS || memcmp(name.at, setting_table[id].variable, name.size) != 0)
            refuse_variable(loader, name);
        else if (!values[id])
            values[id] = value.at;
    }
}

static void apply_layer(struct loader *loader, int origin, const char *const *values,
                        enum setting_id first, enum setting_id end)
{
    loader->origin = origin;
    loader->given = 0;
    for (enum setting_id id = first; values && id < end; id++)
        if (values[id])
            loader_assign(loader, id, span_of(values[id]));
}

int settings_load_flags(struct settings *settings, char *const *envp, const char *const *flags,
                        const char *program, const struct problem_sink *problems)
{
    struct loader loader = {.settings = settings, .problems = problems};
    const char *variables[SETTING_IDS] = {};

    for (enum setting_id id = 0; id < SETTING_IDS; id++)
        if (setting_table[id].initial)
            loader_assign(&loader, id, span_of(setting_table[id].initial));
    find_variables(&loader, envp, variables);
    /* What a flag replaces cannot be a mistake any more. */
    for (enum setting_id id = 0; flags && id < SETTING_IDS; id++)
        if (flags[id])
            variables[id] = nullptr;

    apply_layer(&loader, ORIGIN_VARIABLE, variables, SETTING_CONFIG, SETTING_CONFIG + 1);
    apply_layer(&loader, ORIGIN_FLAG, flags, SETTING_CONFIG, SETTING_CONFIG + 1);
    if (settings->origin[SETTING_CONFIG] && settings->config[0])
        ini_file_load(&loader, program ? program : "");
    apply_layer(&loader, ORIGIN_VARIABLE, variables, SETTING_CONFIG + 1, SETTING_IDS);
    apply_layer(&loader, ORIGIN_FLAG, flags, SETTING_CONFIG + 1, SETTING_IDS);
    settings->rate_given = settings->origin[SETTING_FREQ] || settings->period;
    return loader.mistakes;
}

int settings_load(struct settings *settings, char *const *envp, const char *program,
                  const struct problem_sink *problems)
{
    return settings_load_flags(settings, envp, nullptr, program, problems);
}

/* A list is too long for the stack of the thread that may be calling. */
enum { NOTE_SHORT = 256, NOTE_MAX = SETTINGS_LIST_MAX + 64 };

static void note_pair(void (*note)(void *, const char *, const char *), void *context,
                      const char *kind, struct span name, struct span value)
{
    char small[NOTE_SHORT];
    size_t size = name.size + value.size + 2;
    char *line = size <= sizeof small ? small
                                      : mmap(nullptr, NOTE_MAX, PROT_READ | PROT_WRITE,
                                             MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (line == MAP_FAILED)
        return;
    span_copy(line, size, name);
    line[name.size] = '=';
    span_copy(line + name.size + 1, value.size + 1, value);
    note(context, kind, line);
    if (line != small)
        munmap(line, NOTE_MAX);
}

void settings_describe(const struct settings *settings,
                       void (*note)(void *context, const char *key, const char *value),
                       void *context)
{
    char scratch[32];

    for (enum setting_id id = 0; id < SETTING_IDS; id++)
        if (settings->origin[id] && id != SETTING_FORMULAS)
            note_pair(note, context, INFO_SETTING, span_of(setting_table[id].key),
                      span_of(setting_text(settings, id, scratch)));
    if (!settings->origin[SETTING_FORMULAS])
        return;
    for (struct span rest = span_of(settings->formulas); rest.size;) {
        struct span formula = span_cut(&rest, ";");
        struct span name = span_trim(span_cut(&formula, "="));
        if (name.size)
            note_pair(note, context, INFO_METRIC, name, span_trim(formula));
    }
}
