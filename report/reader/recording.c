#include "report/reader/recording.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "report/reader/copies.h"
#include "report/reader/folder.h"
#include "report/reader/pack.h"
#include "report/reader/runs.h"
#include "report/util/file.h"
#include "report/util/map.h"
#include "report/util/parallel.h"
#include "report/util/text.h"

void recording_add_overflow(struct recording *recording, const struct format_overflow *overflow)
{
    recording->overflow.count += overflow->count;
    for (size_t i = 0; i < USAGE_FIELDS; i++)
        recording->overflow.usage.value[i] += overflow->usage.value[i];
}

static void add_ledgers(struct recording *recording, const char *folder)
{
    struct path_list files = {};

    folder_list(&files, folder, "*" FORMAT_LEDGER_SUFFIX, SIZE_MAX);
    VEC_EACH (file, &files) {
        struct format_ledger ledger;
        struct stat status;
        int fd = file_open_regular(*file, &status);
        if (fd < 0)
            continue;
        if (file_read_start(fd, &ledger, sizeof ledger) == sizeof ledger)
            recording_add_overflow(recording, &ledger.overflow);
        close(fd);
    }
    path_list_free(&files);
}

static void add_kept_names(struct recording *recording, const char *folder)
{
    struct path_list files = {};

    folder_list(&files, folder, "*" KEPT_NAMES_SUFFIX, SIZE_MAX);
    VEC_EACH (file, &files)
        VEC_PUSH(&recording->kept_names, memory_text(*file));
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
    struct reading reading = {};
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
    struct map images = {};
    size_t count = 0;

    for (size_t i = 0; i < last; i++)
        map_intern(&images, profiles[i].header.image, 0);
    for (size_t i = 0; i < last; i++)
        count += map_find(&images, profiles[i].header.image - 1) == NO_INDEX;
    map_free(&images);
    return count;
}

static void add_strays(struct recording *recording, const char *folder, const char *output)
{
    size_t count = count_images(recording, add_profiles(recording, folder, output));

    if (count)
        VEC_PUSH(&recording->notes,
                 memory_printf("%zu process%s could not write to %s; read from %s", count,
                               text_plural(count, "es"), output, folder));
}

static bool is_repeated(const struct run *first, const struct run *run)
{
    while (first != run && !folder_same(first->folder, run->folder))
        first = first->namesake;
    return first != run;
}

/* A folder of a run; output is set for a stand-in. */
typedef void folder_visitor(struct recording *recording, const char *folder, const char *output);

/* Visits each place where the files of the runs of one name may lie. */
static void visit_namesakes(struct recording *recording, const struct run_list *runs,
                            const struct run *first, folder_visitor *visit)
{
    for (const struct run *run = first; run; run = run->namesake) {
        struct path_list stand_ins = {};
        if (is_repeated(first, run))
            continue;
        if (!run->stray)
            visit(recording, run->folder, nullptr);

        char *output =
            run == first || run->stray ? runs_list_stand_ins(runs, run, &stand_ins) : nullptr;
        VEC_EACH (folder, &stand_ins)
            visit(recording, *folder, output);
        path_list_free(&stand_ins);
        free(output);
    }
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

static void add_folder(struct recording *recording, const char *folder, const char *output)
{
    if (!output || run_was_meant_for(folder, output))
        VEC_PUSH(&recording->folders, memory_text(folder));
}

static void read_folder(struct recording *recording, const char *folder, const char *output)
{
    if (output) {
        add_strays(recording, folder, output);
        return;
    }
    add_profiles(recording, folder, nullptr);
    add_kept_names(recording, folder);
}

static void settle_windows(struct recording *recording)
{
    struct path_list windows = {};

    VEC_EACH (folder, &recording->folders)
        window_list(&windows, *folder);
    if (!window_settle(&recording->windows, &windows))
        recording->error = memory_printf(
            "%s",
            windows.count ? "no window is of that time; `pmushim windows` lists them" : NO_WINDOWS);
    path_list_free(&windows);
}

/* Reads the folders of the names of these. */
static void read_parts(struct recording *recording, const struct run_list *runs,
                       struct run *const *firsts, size_t count)
{
    bool by_window = window_range_is_set(&recording->windows);

    for (size_t i = 0; i < count && (recording->no_profiles || by_window); i++)
        visit_namesakes(recording, runs, firsts[i], add_folder);
    if (recording->no_profiles)
        return;
    if (by_window)
        settle_windows(recording);
    for (size_t i = 0; i < count; i++)
        visit_namesakes(recording, runs, firsts[i], read_folder);
}

static void read_marked(struct recording *recording, const struct run_list *runs, unsigned age,
                        const char *name)
{
    VEC(struct run *) marked = {};

    VEC_EACH (first, &runs->firsts)
        if ((*first)->age == age)
            VEC_PUSH(&marked, *first);
    VEC_PUSH(&recording->runs, memory_text(name));
    read_parts(recording, runs, marked.at, marked.count);
    free(marked.at);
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
    size_t others = 0;

    VEC_EACH (first, &runs->firsts)
        others += !(*first)->age;
    if (others)
        VEC_PUSH(&recording->notes,
                 memory_printf("this is the newest of %zu runs in %s; choose another with --run "
                               "NAME (such as %s), or merge them with --all",
                               others + 1, where, runs_newest_unmarked(runs)->name));
}

/* Returns the age of the run that it read, or 0 after reading all. */
static unsigned read_chosen(struct recording *recording, struct run_list *runs,
                            const struct run_choice *choice)
{
    const struct run *next = choice->run ? runs_find(runs, choice->run) : runs->at;

    if (!next && !recording->profiles.count)
        recording->error = explain_absence(choice);
    if (next && choice->all) {
        VEC_EACH (first, &runs->firsts)
            VEC_PUSH(&recording->runs, memory_text((*first)->name));
        read_parts(recording, runs, runs->firsts.at, runs->firsts.count);
        return 0;
    }
    for (unsigned age = 1; next; age++) {
        const char *name = runs_mark_whole(runs, next->name, age);
        if (age > choice->back) {
            read_marked(recording, runs, age, name);
            return age;
        }
        next = runs_newest_unmarked(runs);
        if (!next)
            recording->error = explain_no_earlier(choice);
    }
    return 0;
}

static void read_folders(struct recording *recording, const struct run_choice *choice,
                         const struct path_list *folders)
{
    struct run_list runs;

    runs_open(&runs, folders);

    unsigned age = read_chosen(recording, &runs, choice);
    for (size_t i = 0; i < folders->count && choice->more_count; i++)
        note_idle_path(recording, &runs, folders->at[i], age);
    if (age && !choice->run && !choice->paired)
        note_others(recording, &runs, folders->count > 1 ? "these folders" : folders->at[0]);
    runs_close(&runs);
}

static void read_file(struct recording *recording, const char *path)
{
    struct profile profile;

    profile_read(&profile, path);
    VEC_PUSH(&recording->profiles, profile);
    VEC_PUSH(&recording->runs, memory_text(profile_info(&profile, INFO_RUN)));
}

static void read_path(struct recording *recording, const struct run_choice *choice,
                      const char *path, struct path_list *folders)
{
    struct stat status;

    if (stat(path, &status) != 0 || S_ISDIR(status.st_mode))
        VEC_PUSH(folders, memory_text(path));
    else if (choice->back)
        recording->error = explain_no_earlier(choice);
    else if (choice->no_profiles || window_range_is_set(&choice->windows))
        recording->error = memory_printf("%s is a file; name the run's folder instead", path);
    else if (!pack_read(recording, &(struct run_choice){.path = path, .run = choice->run}))
        read_file(recording, path);
}

int recording_open(struct recording *recording, const struct run_choice *choice)
{
    struct path_list folders = {};

    *recording = (struct recording){
        .prefix = choice->prefix, .windows = choice->windows, .no_profiles = choice->no_profiles};
    if (choice->prefix) {
        add_profiles(recording, choice->path, nullptr);
        return recording->profiles.count ? 0 : -1;
    }
    read_path(recording, choice, choice->path, &folders);
    for (size_t i = 0; i < choice->more_count && !recording->error; i++)
        read_path(recording, choice, choice->more[i], &folders);
    /* A pack's names stand in for the binaries, but cover only its own addresses. */
    if (recording->names.count && recording->names.count <= choice->more_count && !recording->error)
        recording->error =
            memory_text("packs can be read only with other packs; pack the rest too");
    if (folders.count && !recording->error)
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
    VEC_EACH (names, &recording->names)
        free(*names);
    free(recording->names.at);
    free(recording->error);
    *recording = (struct recording){};
}
