#include "report/reader/recording.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "report/reader/copies.h"
#include "report/reader/folder.h"
#include "report/reader/pack.h"
#include "report/util/file.h"
#include "report/util/map.h"
#include "report/util/parallel.h"
#include "report/util/text.h"

enum { PROFILES_TO_DATE_A_RUN = 64 };

struct run {
    char *folder;
    const char *name;
    uint64_t start;
    const char *path; /* that the user named */
    bool stray;       /* all of it is in a fallback folder */
    unsigned age;     /* 1 for the parts of the first run that was taken, and so on; else 0 */
};

struct run_list {
    struct run *at;
    size_t count, capacity;
};

static struct run *find_run(const struct run_list *runs, const char *name)
{
    VEC_EACH (run, runs)
        if (strcmp(run->name, name) == 0)
            return run;
    return NULL;
}

/* Returns the output folder that a run's profiles were meant for, or "", for free(). */
static char *output_of(const char *run)
{
    struct path_list files = {0};
    char *output = memory_printf("%s", "");

    window_list_profiles(&files, run, NULL, NULL, PROFILES_TO_DATE_A_RUN);
    for (size_t i = 0; i < files.count && !*output; i++) {
        struct profile profile;
        profile_read_start(&profile, files.at[i]);
        free(output);
        output = memory_printf("%s", profile_info(&profile, INFO_OUTPUT));
        profile_free(&profile);
    }
    path_list_free(&files);
    return output;
}

static bool was_meant_for(const char *run, const char *output)
{
    char *recorded = output_of(run);
    bool meant = *recorded && folder_same(recorded, output);

    free(recorded);
    return meant;
}

/* Adds folder if it holds profiles. A stray run must have been meant for the folder path. */
static void add_run(struct run_list *runs, const char *folder, const char *path, bool stray)
{
    struct path_list files = {0};
    struct run run = {.path = path, .stray = stray};

    window_list_profiles(&files, folder, NULL, NULL, PROFILES_TO_DATE_A_RUN);
    if (files.count && (!stray || was_meant_for(folder, path))) {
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

static void find_runs(struct run_list *runs, const char *path)
{
    struct path_list folders = {0}, fallbacks = {0};
    char *own = realpath(path, NULL);

    if (own)
        add_run(runs, own, path, false);
    free(own);
    folder_list(&folders, path, "*", SIZE_MAX);
    VEC_EACH (folder, &folders)
        if (!window_is(*folder))
            add_run(runs, *folder, path, false);
    path_list_free(&folders);

    folder_list_fallbacks(&fallbacks, false);
    VEC_EACH (fallback, &fallbacks)
        folder_list(&folders, *fallback, "*", SIZE_MAX);
    VEC_EACH (folder, &folders)
        if (!find_run(runs, basename(*folder)))
            add_run(runs, *folder, path, true);
    path_list_free(&folders);
    path_list_free(&fallbacks);
}

static void mark_named(struct run_list *runs, const char *name, size_t size, unsigned age)
{
    VEC_EACH (run, runs)
        if (!run->age && strncmp(run->name, name, size) == 0 && !run->name[size])
            run->age = age;
}

/* Marks all parts of a run: the folders of its name, and those of the jobs that it claims. Returns
 * the name, which for a part that is claimed is that of the whole. */
static const char *mark_run(struct run_list *runs, const char *name, unsigned age)
{
    const char *whole = name;
    struct path_list claims = {0};

    VEC_EACH (run, runs) {
        char *claim = memory_printf("%s/%s" FORMAT_JOB_SUFFIX, run->folder, name);
        whole = !run->age && access(claim, F_OK) == 0 ? run->name : whole;
        free(claim);
    }
    mark_named(runs, whole, strlen(whole), age);
    VEC_EACH (run, runs)
        if (run->age == age && runs->count > 1)
            folder_list(&claims, run->folder, "*" FORMAT_JOB_SUFFIX, SIZE_MAX);
    VEC_EACH (claim, &claims)
        mark_named(runs, basename(*claim), strlen(basename(*claim)) - strlen(FORMAT_JOB_SUFFIX),
                   age);
    path_list_free(&claims);
    return whole;
}

static const struct run *newest_unmarked(const struct run_list *runs)
{
    VEC_EACH (run, runs)
        if (!run->age)
            return run;
    return NULL;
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

    window_list_profiles(&reading.files, folder, recording->prefix, &recording->windows, SIZE_MAX);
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
    if (recording->profiles.count > before && !recording->prefix &&
        !window_range_is_set(&recording->windows))
        add_ledgers(recording, folder);
    return recording->profiles.count - before;
}

/* Of the last profiles that were added. Under rotation, one image has many. */
static size_t count_images(const struct recording *recording, size_t last)
{
    const struct profile *profiles = recording->profiles.at + recording->profiles.count - last;
    struct map images = {0};
    size_t count = 0;

    for (size_t i = 0; i < last; i++)
        map_intern(&images, profiles[i].header.image, 0);
    for (size_t i = 0; i < last; i++)
        count += map_find(&images, profiles[i].header.image - 1) == NO_INDEX;
    map_free(&images);
    return count;
}

static void add_strays(struct recording *recording, const struct run *run, const char *output)
{
    struct path_list fallbacks = {0};

    folder_list_fallbacks(&fallbacks, true);
    VEC_EACH (fallback, &fallbacks) {
        char *folder = memory_printf("%s/%s", *fallback, run->name);
        bool read_already = !run->stray && folder_same(folder, run->folder);
        size_t count =
            read_already ? 0 : count_images(recording, add_profiles(recording, folder, output));
        if (count)
            VEC_PUSH(&recording->notes,
                     memory_printf("%zu process%s could not write to %s; read from %s", count,
                                   text_plural(count, "es"), output, folder));
        free(folder);
    }
    path_list_free(&fallbacks);
}

static void read_run(struct recording *recording, const struct run *run, bool is_first)
{

    if (!run->stray)
        add_profiles(recording, run->folder, NULL);
    add_kept_names(recording, run->folder);
    char *output = run->stray ? memory_printf("%s", run->path) : output_of(run->folder);
    if (*output && (is_first || run->stray))
        add_strays(recording, run, output);
    free(output);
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

/* Notes where the run's files may lie, also among the stand-in folders. */
static void add_folders(struct recording *recording, const struct run_list *runs, unsigned age)
{
    struct path_list fallbacks = {0};

    folder_list_fallbacks(&fallbacks, true);
    VEC_EACH (run, runs) {
        if (run->age != age)
            continue;
        VEC_PUSH(&recording->folders, memory_printf("%s", run->folder));
        VEC_EACH (fallback, &fallbacks) {
            char *folder = memory_printf("%s/%s", *fallback, run->name);
            char *output = access(folder, F_OK) == 0 ? output_of(run->folder) : NULL;
            if (output && !folder_same(folder, run->folder) && was_meant_for(folder, output))
                VEC_PUSH(&recording->folders, folder);
            else
                free(folder);
            free(output);
        }
    }
    path_list_free(&fallbacks);
}

static void settle_windows(struct recording *recording)
{
    struct path_list windows = {0};

    VEC_EACH (folder, &recording->folders)
        window_list(&windows, *folder);
    free(recording->error);
    recording->error = NULL;
    if (!window_settle(&recording->windows, &windows))
        recording->error = memory_printf(
            "%s",
            windows.count ? "no window is of that time; `pmushim windows` lists them" : NO_WINDOWS);
    path_list_free(&windows);
}

static void read_parts(struct recording *recording, const struct run_list *runs, unsigned age,
                       const char *name)
{
    VEC_PUSH(&recording->runs, memory_printf("%s", name));
    if (recording->no_profiles || window_range_is_set(&recording->windows))
        add_folders(recording, runs, age);
    if (recording->no_profiles)
        return;
    if (window_range_is_set(&recording->windows))
        settle_windows(recording);
    VEC_EACH (run, runs) {
        bool is_first = run->age == age, is_new = is_first;
        for (const struct run *other = runs->at; other < run && is_new; other++) {
            bool is_namesake = other->age == age && strcmp(other->name, run->name) == 0;
            is_first &= !is_namesake;
            is_new = !is_namesake || !folder_same(other->folder, run->folder);
        }
        if (is_new)
            read_run(recording, run, is_first);
    }
}

static void note_idle_path(struct recording *recording, const struct run_list *runs,
                           const char *path, unsigned age)
{
    VEC_EACH (run, runs)
        if (run->path == path && (run->age == age || !age))
            return;
    VEC_PUSH(&recording->notes,
             memory_printf("nothing was read from %s, which holds no part of this run%s", path,
                           age ? "; --all merges different runs" : ""));
}

static void note_others(struct recording *recording, const struct run_list *runs, const char *where)
{
    struct pool names = {0};

    VEC_EACH (run, runs)
        if (!run->age)
            pool_text(&names, run->name);
    if (names.entries.count)
        VEC_PUSH(&recording->notes,
                 memory_printf("this is the newest of %zu runs in %s; choose another with --run "
                               "NAME (such as %s), or merge them with --all",
                               names.entries.count + 1, where, newest_unmarked(runs)->name));
    pool_free(&names);
}

/* Returns the age of the run that it read, or 0 after reading all. */
static unsigned read_chosen(struct recording *recording, struct run_list *runs,
                            const struct run_choice *choice)
{
    const struct run *next = choice->run ? find_run(runs, choice->run) : runs->at;

    if (!next && !recording->profiles.count)
        recording->error = explain_absence(choice);
    for (unsigned age = 1; next; age++) {
        const char *name = choice->all ? next->name : mark_run(runs, next->name, age);
        mark_named(runs, next->name, strlen(next->name), age);
        if (choice->all || age > choice->back)
            read_parts(recording, runs, age, name);
        if (!choice->all && age > choice->back)
            return age;
        next = newest_unmarked(runs);
        if (!next && !choice->all)
            recording->error = explain_no_earlier(choice);
    }
    return 0;
}

static void read_folders(struct recording *recording, const struct run_choice *choice,
                         const struct path_list *folders)
{
    struct run_list runs = {0};

    VEC_EACH (folder, folders)
        find_runs(&runs, *folder);
    VEC_SORT(&runs, newest_first);

    unsigned age = read_chosen(recording, &runs, choice);
    for (size_t i = 0; i < folders->count && choice->more_count; i++)
        note_idle_path(recording, &runs, folders->at[i], age);
    if (age && !choice->run && !choice->paired)
        note_others(recording, &runs, folders->count > 1 ? "these folders" : folders->at[0]);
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

static void read_path(struct recording *recording, const struct run_choice *choice,
                      const char *path, struct path_list *folders)
{
    struct stat status;

    if (stat(path, &status) != 0 || S_ISDIR(status.st_mode))
        VEC_PUSH(folders, memory_printf("%s", path));
    else if (choice->back)
        recording->error = explain_no_earlier(choice);
    else if (choice->no_profiles || window_range_is_set(&choice->windows))
        recording->error = memory_printf("%s is a file; name the run's folder instead", path);
    else if (choice->more_count || !pack_read(recording, choice))
        read_file(recording, path);
}

int recording_open(struct recording *recording, const struct run_choice *choice)
{
    struct path_list folders = {0};

    *recording = (struct recording){
        .prefix = choice->prefix, .windows = choice->windows, .no_profiles = choice->no_profiles};
    if (choice->prefix) {
        add_profiles(recording, choice->path, NULL);
        return recording->profiles.count ? 0 : -1;
    }
    read_path(recording, choice, choice->path, &folders);
    for (size_t i = 0; i < choice->more_count; i++)
        read_path(recording, choice, choice->more[i], &folders);
    if (folders.count)
        read_folders(recording, choice, &folders);
    if (choice->more_count)
        copies_drop(recording);
    path_list_free(&folders);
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
    path_list_free(&recording->folders);
    free(recording->profiles.at);
    free(recording->runs.at);
    free(recording->notes.at);
    free(recording->names);
    free(recording->error);
    *recording = (struct recording){0};
}
