#include "runtime/environment.h"

#include <string.h>
#include <unistd.h>

#include "runtime/host.h"
#include "runtime/sigsafe/kernel/identity.h"
#include "runtime/sigsafe/kernel/memory.h"
#include "runtime/sigsafe/sample/scope.h"
#include "runtime/sigsafe/text.h"
#include "runtime/watcher.h"

#define PREFIX "PMUSHIM_"

enum { MAX_OURS = 64, MAX_ADDED = 3, STATE_WORDS = sizeof(struct inheritance) / sizeof(uint64_t) };

/* Copies of our variables: a host may overwrite the originals to set its process title. */
static char *ours[MAX_OURS + 1];
static size_t our_count;
static char copies[4 * SETTINGS_LIST_MAX + 3 * PATH_MAX];
static size_t copies_size;

char **environment_of_host(void)
{
    return environ ? environ : host_first_environment();
}

/* Finds the entry with the name of another, which ends at "=" or with the string. */
static char *const *find(char *const *envp, const char *name)
{
    size_t length = strcspn(name, "=");
    for (; envp && *envp; envp++)
        if (**envp == *name && strncmp(*envp, name, length) == 0 && (*envp)[length] == '=')
            return envp;
    return nullptr;
}

const char *environment_value(char *const *envp, const char *name)
{
    char *const *entry = find(envp, name);
    return entry ? *entry + strlen(name) + 1 : nullptr;
}

static size_t count_of(char *const *envp)
{
    size_t count = 0;
    while (envp && envp[count])
        count++;
    return count;
}

struct inheritance environment_inheritance(char *const *envp)
{
    struct inheritance inherited;
    uint64_t words[STATE_WORDS] = {};
    const char *at = environment_value(envp, SETTINGS_STATE_VARIABLE);
    for (size_t i = 0; at && i < STATE_WORDS; i++) {
        words[i] = text_take_number(&at);
        at += *at == ',';
    }
    memcpy(&inherited, words, sizeof inherited);
    return inherited;
}

void environment_check_heir(struct inheritance *inherited)
{
    if (inherited->heir != (uint64_t)identity_pid())
        *inherited = (struct inheritance){.is_descendant = inherited->is_descendant,
                                          .launch = inherited->launch,
                                          .origin = inherited->origin};
}

static void write_state(char *state, const struct inheritance *inheritance)
{
    uint64_t words[STATE_WORDS];
    memcpy(words, inheritance, sizeof words);
    size_t count = STATE_WORDS;
    while (count > 1 && !words[count - 1])
        count--;
    struct text text = text_begin(state, ENVIRONMENT_STATE_SIZE);
    text_add(&text, SETTINGS_STATE_VARIABLE);
    for (size_t i = 0; i < count; i++) {
        text_add(&text, i ? "," : "=");
        text_add_number(&text, words[i], 10);
    }
}

/* Keeps a variable, unless one of that name is already kept. */
static void keep(const char *start, const char *rest)
{
    char *copy = copies + copies_size;
    struct text text = text_begin(copy, sizeof copies - copies_size);
    text_add(&text, start);
    text_add(&text, rest);
    if (our_count < MAX_OURS && text.at < text.last && !find(ours, copy)) {
        ours[our_count++] = copy;
        copies_size += (size_t)(text.at - copy) + 1;
    }
}

/* Some programs find the auxiliary vector by walking past the end of the environment. */
static size_t words_in_use(char **envp, size_t count)
{
    size_t words = count + 1;
    if (envp == host_first_environment()) {
        while (envp[words])
            words += 2;
        words += 2;
    }
    return words;
}

static void add_missing(char **envp)
{
    size_t count = count_of(envp);
    size_t words = words_in_use(envp, count);
    char **grown = memory_map((words + MAX_ADDED) * sizeof *grown);
    if (!grown)
        return;
    memcpy(grown, envp, count * sizeof *grown);
    size_t end = count;
    for (size_t i = 0; i < MAX_ADDED && i < our_count; i++)
        if (!find(envp, ours[i]))
            grown[end++] = ours[i];
    memcpy(grown + end, envp + count, (words - count) * sizeof *grown);
    environ = grown;
}

struct inheritance environment_legacy(void)
{
    return (struct inheritance){.is_descendant = true,
                                .launch = scope_launch(),
                                .origin = watcher_origin(),
                                .confinement = confinement_now()};
}

void environment_export(const struct settings *settings)
{
    char **envp = environment_of_host();
    char state[ENVIRONMENT_STATE_SIZE];
    struct inheritance legacy = environment_legacy();
    write_state(state, &legacy);
    keep(state, "");
    keep(PREFIX "OUTPUT=", settings->output);
    keep(PREFIX "RUN=", settings->run);
    if (settings->config[0] && find(envp, PREFIX "CONFIG"))
        keep(PREFIX "CONFIG=", settings->config);
    if (find(envp, PREFIX "SYSFS"))
        keep(PREFIX "SYSFS=", settings->sysfs);

    /* In place, for a runtime that reads the array on the stack. */
    size_t replaced = our_count;
    bool is_whole = true;
    for (size_t i = 0; i < replaced; i++) {
        char *const *entry = find(envp, ours[i]);
        if (entry && strcmp(*entry, ours[i]) != 0)
            envp[entry - envp] = ours[i];
        is_whole &= entry != nullptr;
    }
    for (char **entry = envp; *entry; entry++)
        if (strncmp(*entry, PREFIX, strlen(PREFIX)) == 0)
            keep(*entry, "");
    if (!is_whole)
        add_missing(envp);
}

size_t environment_room(char *const *envp)
{
    return (memory_is_bad(envp, sizeof *envp) ? 0 : count_of(envp)) + our_count + 1;
}

static bool continues_our_run(char *const *envp)
{
    const char *preload = environment_value(envp, "LD_PRELOAD");
    const char *run = environment_value(envp, PREFIX "RUN");
    const char *our_run = environment_value(ours, PREFIX "RUN");
    return our_run && preload && strstr(preload, "libpmushim") &&
           (!run || strcmp(run, our_run) == 0);
}

char *const *environment_for_child(char *const *envp, const struct inheritance *inheritance,
                                   char **room, char *state)
{
    if (memory_is_bad(envp, sizeof *envp) || !continues_our_run(envp))
        return envp;
    size_t count = count_of(envp);
    memcpy(room, envp, (count + 1) * sizeof *room);
    /* Without our mark, the host built this environment itself, or saved it before we started. */
    if (!find(envp, SETTINGS_STATE_VARIABLE)) {
        for (size_t i = 0; i < our_count; i++)
            if (!find(envp, ours[i]))
                room[count++] = ours[i];
        room[count] = nullptr;
    }
    write_state(state, inheritance);
    room[find(room, state) - room] = state;
    return room;
}
