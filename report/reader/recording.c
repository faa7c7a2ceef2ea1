#include "report/reader/recording.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "report/reader/folder.h"
#include "report/reader/pack.h"
#include "report/util/file.h"
#include "report/util/parallel.h"
#include "report/util/text.h"

#define PROFILES "*" FORMAT_PROFILE_SUFFIX

enum { PROFILES_TO_DATE_A_RUN = 64 };

struct run {
    char *folder;
    const char *name;
    uint64_t start;
    bool stray; /* all of it is in a fallback folder */
};

struct run_list {
    struct run *at;
    size_t count, capacity;
};

static const struct run *find_run(const struct run_list *runs, const char *name)
{
    VEC_EACH (run, runs)
        if (strcmp(run->name, name) == 0)
            return run;
    return NULL;
}

static bool was_meant_for(const char *path, const char *output)
{
    struct profile profile;

    profile_read(&profile, path);
    const char *recorded = profile_info(&profile, INFO_OUTPUT);
    bool meant = *recorded && folder_same(recorded, output);
    profile_free(&profile);
    return meant;
}

/* Adds folder if it holds profiles. A stray run must have been meant for the folder stray_from. */
static void add_run(struct run_list *runs, const char *folder, const char *stray_from)
{
    struct path_list files = {0};
    struct run run = {.stray = stray_from != NULL};

    folder_list(&files, folder, PROFILES, PROFILES_TO_DATE_A_RUN);
    if (files.count && (!stray_from || was_meant_for(files.at[0], stray_from))) {
        VEC_EACH (file, &files) {
            uint64_t start = profile_peek_start(*file);
            run.start = start > run.start ? start : run.start;
        }
        run.folder = memory_printf("%s", folder);
        run.name = basename(run.folder);
        VEC_PUSH(runs, run);
    }
    path_list_free(&files);
}

static int newest_first(const void *left, const void *right)
{
    const struct run *a = left, *b = right;

    return a->start != b->start ? ORDER(b->start, a->start) : strcmp(b->name, a->name);
}

static void find_runs(struct run_list *runs, const struct run_choice *choice)
{
    struct path_list folders = {0}, fallbacks = {0};
    char *own = realpath(choice->path, NULL);

    if (own)
        add_run(runs, own, NULL);
    free(own);
    folder_list(&folders, choice->path, "*", SIZE_MAX);
    VEC_EACH (folder, &folders)
        if (!choice->run || strcmp(basename(*folder), choice->run) == 0)
            add_run(runs, *folder, NULL);
    path_list_free(&folders);

    folder_list_fallbacks(&fallbacks, false);
    VEC_EACH (fallback, &fallbacks)
        folder_list(&folders, *fallback, "*", SIZE_MAX);
    VEC_EACH (folder, &folders)
        if (!find_run(runs, basename(*folder)))
            add_run(runs, *folder, choice->path);
    path_list_free(&folders);
    path_list_free(&fallbacks);
    VEC_SORT(runs, newest_first);
}

static void add_ledgers(struct recording *recording, const char *folder)
{
    struct path_list files = {0};

    folder_list(&files, folder, "*" FORMAT_LEDGER_SUFFIX, SIZE_MAX);
    VEC_EACH (file, &files) {
        struct format_ledger ledger;
        struct stat status;
        int fd = file_open_regular(*file, &status);
        if (fd < 0)
            continue;
        if (file_read_start(fd, &ledger, sizeof ledger) == sizeof ledger) {
            recording->overflow.count += ledger.overflow.count;
            for (size_t i = 0; i < USAGE_FIELDS; i++)
                recording->overflow.usage.value[i] += ledger.overflow.usage.value[i];
        }
        close(fd);
    }
    path_list_free(&files);
}

static void add_kept_names(struct recording *recording, const char *folder)
{
    struct path_list files = {0};

    folder_list(&files, folder, "*" KEPT_NAMES_SUFFIX, SIZE_MAX);
    VEC_EACH (file, &files)
        VEC_PUSH(&recording->kept_names, memory_printf("%s", *file));
    path_list_free(&files);
}

struct reading {
    struct path_list files;
    struct profile *profiles;
};

static void read_one(void *context, size_t index)
{
    struct reading *reading = context;

    profile_read(&reading->profiles[index], reading->files.at[index]);
}

/* With output set, takes only the profiles that were meant for it. Returns how many it took. */
static size_t add_profiles(struct recording *recording, const char *folder, const char *output)
{
    struct reading reading = {0};
    size_t before = recording->profiles.count;

    folder_list(&reading.files, folder, PROFILES, SIZE_MAX);
    reading.profiles = memory_zeroed(reading.files.count, sizeof *reading.profiles);
    parallel_run(reading.files.count, read_one, &reading);
    for (size_t i = 0; i < reading.files.count; i++) {
        struct profile *profile = &reading.profiles[i];
        if (!output || folder_same(profile_info(profile, INFO_OUTPUT), output))
            VEC_PUSH(&recording->profiles, *profile);
        else
            profile_free(profile);
    }
    free(reading.profiles);
    path_list_free(&reading.files);
    if (recording->profiles.count > before)
        add_ledgers(recording, folder);
    return recording->profiles.count - before;
}

static void add_strays(struct recording *recording, const struct run *run, const char *output)
{
    struct path_list fallbacks = {0};

    folder_list_fallbacks(&fallbacks, true);
    VEC_EACH (fallback, &fallbacks) {
        char *folder = memory_printf("%s/%s", *fallback, run->name);
        bool read_already = !run->stray && folder_same(folder, run->folder);
        size_t count = read_already ? 0 : add_profiles(recording, folder, output);
        if (count)
            VEC_PUSH(&recording->notes,
                     memory_printf("%zu process%s could not write to %s; read from %s", count,
                                   text_plural(count, "es"), output, folder));
        free(folder);
    }
    path_list_free(&fallbacks);
}

static void read_run(struct recording *recording, const struct run *run, const char *path)
{
    size_t first = recording->profiles.count;
    const char *output = run->stray ? path : "";

    VEC_PUSH(&recording->runs, memory_printf("%s", run->name));
    if (!run->stray)
        add_profiles(recording, run->folder, NULL);
    add_kept_names(recording, run->folder);
    for (size_t i = first; i < recording->profiles.count && !*output; i++)
        output = profile_info(&recording->profiles.at[i], INFO_OUTPUT);
    if (*output)
        add_strays(recording, run, output);
}

static char *explain_absence(const struct run_choice *choice)
{
    if (access(choice->path, R_OK | X_OK) != 0)
        return memory_printf("%s: %s; name the folder that `pmushim record` or PMUSHIM_OUTPUT made",
                             choice->path, strerror(errno));
    if (choice->run)
        return memory_printf("%s has no readable run \"%s\"; each folder in it is a run",
                             choice->path, choice->run);
    return memory_printf("%s holds no profile that this user can read; make one with "
                         "`pmushim record -- COMMAND`",
                         choice->path);
}

static char *explain_no_earlier(const struct run_choice *choice)
{
    return memory_printf("%s holds no earlier run; record another, or name a second folder",
                         choice->path);
}

static void read_folder(struct recording *recording, const struct run_choice *choice)
{
    struct run_list runs = {0};

    find_runs(&runs, choice);
    const struct run *chosen = choice->run ? find_run(&runs, choice->run) : runs.at;
    if (!chosen)
        recording->error = explain_absence(choice);
    else if ((size_t)(chosen - runs.at) + choice->back < runs.count)
        chosen += choice->back;
    else
        recording->error = explain_no_earlier(choice);
    VEC_EACH (run, &runs)
        if (!recording->error && (run == chosen || choice->all))
            read_run(recording, run, choice->path);
    if (chosen && runs.count > 1 && !choice->run && !choice->all && !choice->paired)
        VEC_PUSH(&recording->notes,
                 memory_printf("this is the newest of %zu runs in %s; choose another with --run "
                               "NAME (such as %s), or merge them with --all",
                               runs.count, choice->path, chosen[1].name));
    VEC_EACH (run, &runs)
        free(run->folder);
    free(runs.at);
}

static void read_file(struct recording *recording, const char *path)
{
    struct profile profile;

    profile_read(&profile, path);
    VEC_PUSH(&recording->profiles, profile);
    VEC_PUSH(&recording->runs, memory_printf("%s", profile_info(&profile, INFO_RUN)));
}

int recording_open(struct recording *recording, const struct run_choice *choice)
{
    struct stat status;

    *recording = (struct recording){0};
    if (stat(choice->path, &status) != 0 || S_ISDIR(status.st_mode))
        read_folder(recording, choice);
    else if (choice->back)
        recording->error = explain_no_earlier(choice);
    else if (!pack_read(recording, choice))
        read_file(recording, choice->path);
    return recording->error ? -1 : 0;
}

void recording_free(struct recording *recording)
{
    VEC_EACH (profile, &recording->profiles)
        profile_free(profile);
    VEC_EACH (run, &recording->runs)
        free(*run);
    VEC_EACH (note, &recording->notes)
        free(*note);
    VEC_EACH (path, &recording->kept_names)
        free(*path);
    free(recording->kept_names.at);
    free(recording->profiles.at);
    free(recording->runs.at);
    free(recording->notes.at);
    free(recording->names);
    free(recording->error);
    *recording = (struct recording){0};
}
