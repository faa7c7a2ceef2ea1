#include "report/reader/runs.h"

#include <string.h>
#include <unistd.h>

#include "report/reader/profile.h"
#include "report/reader/window.h"

enum { PROFILES_TO_DATE_A_RUN = 64 };

static struct run *first_named(const struct run_list *runs, const char *name, size_t size)
{
    uint32_t number = pool_find(&runs->names, name, size);

    return number < runs->firsts.count ? runs->firsts.at[number] : nullptr;
}

const struct run *runs_find(const struct run_list *runs, const char *name)
{
    return first_named(runs, name, strlen(name));
}

static bool has_name(const struct run_list *runs, const char *name)
{
    VEC_EACH (run, runs)
        if (strcmp(run->name, name) == 0)
            return true;
    return false;
}

static char *recorded(const char *run, const char *key)
{
    struct path_list files = {};
    char *value = memory_text("");

    window_list_profiles(&files, run, nullptr, nullptr, PROFILES_TO_DATE_A_RUN);
    for (size_t i = 0; i < files.count && !*value; i++) {
        struct profile profile;
        profile_read_start(&profile, files.at[i]);
        free(value);
        value = memory_text(profile_info(&profile, key));
        profile_free(&profile);
    }
    path_list_free(&files);
    return value;
}

static char *run_output(const char *run)
{
    return recorded(run, INFO_OUTPUT);
}

bool run_was_meant_for(const char *run, const char *output)
{
    char *own = run_output(run);
    bool meant = *own && folder_same(own, output);

    free(own);
    return meant;
}

char *runs_list_stand_ins(const struct run_list *runs, const struct run *run,
                          struct path_list *folders)
{
    VEC_EACH (fallback, &runs->fallbacks) {
        char *folder = memory_printf("%s/%s", *fallback, run->name);
        if (access(folder, F_OK) == 0 && (run->stray || !folder_same(folder, run->folder)))
            VEC_PUSH(folders, folder);
        else
            free(folder);
    }

    char *output = !folders->count ? nullptr
                   : run->stray    ? memory_text(run->path)
                                   : run_output(run->folder);
    if (output && !*output)
        path_list_free(folders);
    return output;
}

/* Adds folder if it holds profiles. A stray run must have been meant for the folder path. */
static void add_run(struct run_list *runs, const char *folder, const char *path, bool stray)
{
    struct path_list files = {};
    struct run run = {.path = path, .stray = stray};

    window_list_profiles(&files, folder, nullptr, nullptr, PROFILES_TO_DATE_A_RUN);
    if (files.count && (!stray || run_was_meant_for(folder, path))) {
        VEC_EACH (file, &files) {
            uint64_t start = profile_peek_start(*file);
            run.start = start > run.start ? start : run.start;
        }
        run.folder = memory_text(folder);
        run.name = memory_text(basename(folder));
        VEC_PUSH(runs, run);
    }
    path_list_free(&files);
}

static int newest_first(const void *left, const void *right)
{
    const struct run *a = left, *b = right;

    return a->start != b->start ? ORDER(b->start, a->start) : strcmp(b->name, a->name);
}

/* Copies of a run's own folder from several hosts cannot all have kept its name. */
static void restore_name(struct run *run)
{
    char *name = recorded(run->folder, INFO_RUN);

    if (!*name || strchr(name, '/')) {
        free(name);
        return;
    }
    free(run->name);
    run->name = name;
}

static void add_path(struct run_list *runs, const char *path, bool is_alone)
{
    struct path_list folders = {}, fallbacks = {};
    char *own = realpath(path, nullptr);
    size_t before = runs->count;

    /* A path through /proc may lead where no other path does. */
    add_run(runs, own && folder_same(own, path) ? own : path, path, false);
    if (runs->count > before && !is_alone)
        restore_name(&runs->at[before]);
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
        if (!has_name(runs, basename(*folder)))
            add_run(runs, *folder, path, true);
    path_list_free(&folders);
    path_list_free(&fallbacks);
}

static void link_namesakes(struct run_list *runs)
{
    VEC_EACH (run, runs)
        if (pool_number(&runs->names, run->name, strlen(run->name)) == runs->firsts.count)
            VEC_PUSH(&runs->firsts, run);
    for (size_t i = runs->count; i--;) {
        struct run *run = &runs->at[i], *first = first_named(runs, run->name, strlen(run->name));
        if (first && run != first) {
            run->namesake = first->namesake;
            first->namesake = run;
        }
    }
}

void runs_open(struct run_list *runs, const struct path_list *paths)
{
    *runs = (struct run_list){};
    VEC_EACH (path, paths)
        add_path(runs, *path, paths->count == 1);
    VEC_SORT(runs, newest_first);
    link_namesakes(runs);
    folder_list_fallbacks(&runs->fallbacks, true);
}

void runs_close(struct run_list *runs)
{
    VEC_EACH (run, runs) {
        free(run->folder);
        free(run->name);
    }
    free(runs->at);
    free(runs->firsts.at);
    pool_free(&runs->names);
    path_list_free(&runs->fallbacks);
}

static void mark_named(struct run_list *runs, const char *name, size_t size, unsigned age)
{
    for (struct run *run = first_named(runs, name, size); run && !run->age; run = run->namesake)
        run->age = age;
}

const char *runs_mark_whole(struct run_list *runs, const char *name, unsigned age)
{
    const char *whole = name;
    struct path_list claims = {};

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
    mark_named(runs, name, strlen(name), age);
    path_list_free(&claims);
    return whole;
}

const struct run *runs_newest_unmarked(const struct run_list *runs)
{
    VEC_EACH (run, runs)
        if (!run->age)
            return run;
    return nullptr;
}
