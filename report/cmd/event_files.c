#include "report/cmd/event_files.h"

#include <fcntl.h>
#include <regex.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include "config/assign.h"
#include "config/events/pmu.h"
#include "config/files.h"
#include "report/cmd/setting_flags.h"
#include "report/reader/folder.h"
#include "report/util/text.h"

/* The search for one kind of core's events. */
struct search {
    struct event_files *files;
    const char *pmu;
    char cpuid[SETTINGS_RUN_MAX];
    char *folder;     /* that holds mapfile.csv */
    json_t *standard; /* Arm's common events, by name */
    bool failed;
};

#if defined(__x86_64__)
static void read_cpuid(struct search *search, const struct settings *)
{
    unsigned vendor[4] = {};
    unsigned version;
    unsigned unused[3];

    __cpuid(0, version, vendor[0], vendor[2], vendor[1]);
    __cpuid(1, version, unused[0], unused[1], unused[2]);
    unsigned family = version >> 8 & 0xf;
    unsigned model = (version >> 4 & 0xf) | (family >= 6 ? version >> 12 & 0xf0 : 0);
    snprintf(search->cpuid, sizeof search->cpuid, "%s-%u-%X-%X", (const char *)vendor,
             family + (family == 0xf ? version >> 20 & 0xff : 0), model, version & 0xf);
}
#else
static void read_cpuid(struct search *search, const struct settings *settings)
{
    char buffer[256];
    unsigned cpu = 0;
    unsigned last;
    char *path = memory_printf("%s/" SYSFS_PMUS "/%s/cpus", settings->sysfs, search->pmu);
    struct span cpus = file_text(AT_FDCWD, path, buffer, sizeof buffer);

    free(path);
    span_take_range(&cpus, &cpu, &last);
    path = memory_printf("%s/devices/system/cpu/cpu%u/regs/identification/midr_el1",
                         settings->sysfs, cpu);
    span_copy(search->cpuid, sizeof search->cpuid,
              file_text(AT_FDCWD, path, buffer, sizeof buffer));
    free(path);
}
#endif

/* An Arm row is a MIDR, of any variant and revision. An x86 row is a regular expression, which may
 * leave out the stepping. */
static bool cpuid_matches(const char *cpuid, struct span row)
{
    uint64_t ours;
    uint64_t theirs;
    regex_t pattern;

    if (span_integer(span_of(cpuid), 16, &ours))
        return span_integer(row, 16, &theirs) && !((ours ^ theirs) & ~0x00f0000fULL);
    char *anchored = memory_printf("^(%.*s)(-[0-9A-F]+)?$", SPAN_ALL(row));
    bool valid = regcomp(&pattern, anchored, REG_EXTENDED | REG_ICASE | REG_NOSUB) == 0;
    bool matches = valid && regexec(&pattern, cpuid, 0, nullptr, 0) == 0;
    if (valid)
        regfree(&pattern);
    free(anchored);
    return matches;
}

static char *lower_copy(const char *name)
{
    char *copy = memory_text(name);

    for (char *c = copy; *c; c++)
        *c = (char)(*c == '_' ? *c : folded(*c));
    return copy;
}

static void add_entry(struct search *search, json_t *entry, const char *pmu)
{
    const char *standard = json_string_value(json_object_get(entry, "ArchStdEvent"));

    if (standard) {
        char *key = lower_copy(standard);
        json_object_update_missing(entry, json_object_get(search->standard, key));
        free(key);
    }
    const char *name = json_string_value(json_object_get(entry, "EventName"));
    const char *help = json_string_value(json_object_get(entry, "BriefDescription"));
    if (!name)
        return;
    char *key = lower_copy(name);
    if (pmu) {
        VEC_PUSH(&search->files->events, (struct file_event){key, memory_text(help ? help : ""),
                                                             event_entry_spec(entry, pmu)});
        return;
    }
    json_object_set(search->standard, key, entry);
    free(key);
}

/* With no PMU, the entries are kept for others to refer to. */
static void read_json(struct search *search, const char *path, const char *pmu)
{
    json_error_t error;
    json_t *root = json_load_file(path, 0, &error);
    json_t *entries = json_is_object(root) ? json_object_get(root, "Events") : root;

    if (!root) {
        text_warn("%s:%d: %s; copy the event files again", path, error.line > 0 ? error.line : 1,
                  error.text);
        search->failed = true;
    }
    for (size_t i = 0; i < json_array_size(entries); i++)
        add_entry(search, json_array_get(entries, i), pmu);
    json_decref(root);
}

static size_t read_folder(struct search *search, const char *folder, const char *pmu)
{
    struct path_list paths = {};

    folder_list(&paths, folder, "*.json", SIZE_MAX);
    size_t count = paths.count;
    VEC_EACH (path, &paths)
        read_json(search, *path, pmu);
    path_list_free(&paths);
    return count;
}

/* Reads what a matching row names. Returns true for a folder, which holds all of a CPU's events. */
static bool read_row(struct search *search, struct span row)
{
    struct span column[7];

    for (size_t i = 0; i < COUNT_OF(column); i++)
        column[i] = span_trim(span_cut(&row, ","));
    if (!span_among(column[3], "core|hybridcore|uncore|uncore experimental"))
        return false;
    const char *pmu = span_is(column[6], "Core")   ? "cpu_core"
                      : span_is(column[6], "Atom") ? "cpu_atom"
                      : column[6].size             ? "cpu_lowpower"
                                                   : search->pmu;
    char *path = memory_printf("%s/%.*s", search->folder, SPAN_ALL(column[2]));
    bool is_folder = read_folder(search, path, pmu) > 0;
    if (!is_folder)
        read_json(search, path, pmu);
    free(path);
    return is_folder;
}

static FILE *open_mapfile(struct search *search, const char *root)
{
    static const char *const places[] = {"/arch", "/tools/perf/pmu-events/arch", ""};
    const char *arch = strncmp(search->cpuid, "0x", 2) == 0 ? "/arm64" : "/x86";
    FILE *map = nullptr;

    for (size_t i = 0; i <= COUNT_OF(places) && !map; i++) {
        free(search->folder);
        search->folder = memory_printf("%s%s%s", root, i ? places[i - 1] : "", i ? arch : "");
        char *path = memory_printf("%s/mapfile.csv", search->folder);
        map = fopen(path, "re");
        free(path);
    }
    return map;
}

static void search_map(struct search *search, const char *root)
{
    FILE *map = open_mapfile(search, root);
    char *line = nullptr;
    size_t room = 0;
    bool found = false;

    if (!map) {
        text_warn("%s has no mapfile.csv; name a copy of intel/perfmon or of pmu-events", root);
        search->failed = true;
        return;
    }
    read_folder(search, search->folder, nullptr);
    for (bool done = false; !done && getline(&line, &room, map) > 0;) {
        struct span row = span_trim(span_of(line));
        if (!cpuid_matches(search->cpuid, span_first(row, span_find(row, ","))))
            continue;
        found = true;
        done = read_row(search, row);
    }
    if (!found)
        text_warn("%s/mapfile.csv does not list the CPU %s; get a newer copy, or set --cpuid",
                  search->folder, search->cpuid);
    search->failed |= !found;
    free(line);
    fclose(map);
}

bool event_files_load(struct event_files *files, const struct settings *settings)
{
    struct core_pmus cores;
    bool failed = false;

    core_pmus_find(&cores, settings->sysfs);
    /* Each kind of Arm core has its own identity; a hybrid x86 CPU has one. */
    bool is_arm = cores.count && strncmp(cores.pmu[0].name, "cpu", 3) != 0;
    for (size_t i = 0; i < (is_arm ? cores.count : 1) && !failed; i++) {
        struct search search = {files, is_arm ? cores.pmu[i].name : "cpu",
                                .standard = json_object()};
        if (settings->cpuid[0])
            span_copy(search.cpuid, sizeof search.cpuid, span_of(settings->cpuid));
        else
            read_cpuid(&search, settings);
        search_map(&search, settings->event_files);
        failed = search.failed;
        json_decref(search.standard);
        free(search.folder);
    }
    return !failed;
}

static bool mentions(struct span text, const char *name)
{
    for (size_t size; text.size; text = span_after(text, size + 1)) {
        size = span_word(text);
        if (span_is(span_first(text, size), name))
            return true;
    }
    return false;
}

bool event_files_define(const struct event_files *files, struct settings *settings)
{
    struct loader loader = {settings, &problems_to_stderr, .origin = ORIGIN_FLAG};
    char *used = memory_printf("%s %s %s", settings->events, settings->sample, settings->formulas);
    char *defined = memory_text(settings->aliases);

    VEC_EACH (event, &files->events) {
        if (!mentions(span_of(used), event->name) || mentions(span_of(defined), event->name))
            continue;
        if (!event->spec) {
            text_warn("%s needs a filter or a counter that its file does not give; write it as "
                      "PMU/TERMS/",
                      event->name);
            loader.mistakes++;
            continue;
        }
        loader_define(&loader, SETTING_ALIASES, span_of(event->name), span_of(event->spec));
        settings->origin[SETTING_ALIASES] = ORIGIN_FLAG;
    }
    free(used);
    free(defined);
    return !loader.mistakes;
}

void event_files_free(struct event_files *files)
{
    VEC_EACH (event, &files->events) {
        free(event->name);
        free(event->help);
        free(event->spec);
    }
    free(files->events.at);
    *files = (struct event_files){};
}
