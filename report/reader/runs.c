#include "report/reader/runs.h"

#include <string.h>
#include <unistd.h>

#include "report/reader/profile.h"
#include "report/reader/window.h"

enum { PROFILES_TO_DATE_A_RUN = 64 };

const struct run *runs_find(const struct run_list *runs, const char *name)
{
    VEC_EACH (run, runs)
        if (strcmp(run->name, name) == 0)
            return run;
    return NULL;
}

static char *recorded(const char *run, const char *key)
{
    struct path_list files = {0};
    char *value = memory_printf("%s", "");

    window_list_profiles(&files, run, NULL, NULL, PROFILES_TO_DATE_A_RUN);
    for (size_t i = 0; i < files.count && !*value; i++) {
        struct profile profile;
        profile_read_start(&profile, files.at[i]);
        free(value);
        value = memory_printf("%s", profile_info(&profile, key));
        profile_free(&profile);
    }
    path_list_free(&files);
    return value;
}

char *run_output(const char *run)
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

/* Adds folder if it holds profiles. A stray run must have been meant for the folder path. */
static void add_run(struct run_list *runs, const char *folder, const char *path, bool stray)
{
    struct path_list files = {0};
    struct run run = {.path = path, .stray = stray};

    window_list_profiles(&files, folder, NULL, NULL, PROFILES_TO_DATE_A_RUN);
    if (files.count && (!stray || run_was_meant_for(folder, path))) {
        VEC_EACH (file, &files) {
            uint64_t start = profile_peek_start(*file);
            run.start = start > run.start ? start : run.start;
        }
        run.folder = memory_printf("%s", folder);
        run.name = memory_printf("%s", basename(folder));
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
    struct path_list folders = {0}, fallbacks = {0};
    char *own = realpath(path, NULL);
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
        if (!runs_find(runs, basename(*folder)))
            add_run(runs, *folder, path, true);
    path_list_free(&folders);
    path_list_free(&fallbacks);
}

void runs_open(struct run_list *runs, const struct path_list *paths)
{
    *runs = (struct run_list){0};
    VEC_EACH (path, paths)
        add_path(runs, *path, paths->count == 1);
    VEC_SORT(runs, newest_first);
}

void runs_close(struct run_list *runs)
{
    VEC_EACH (run, runs) {
        free(run->folder);
        free(run->name);
    }
    free(runs->at);
}

static void mark_named(struct run_list *runs, const char *name, size_t size, unsigned age)
{
    VEC_EACH (run, runs)
        if (!run->age && strncmp(run->name, name, size) == 0 && !run->name[size])
            run->age = age;
}

void runs_mark(struct run_list *runs, const char *name, unsigned age)
{
    mark_named(runs, name, strlen(name), age);
}

const char *runs_mark_whole(struct run_list *runs, const char *name, unsigned age)
{
    const char *whole = name;
    struct path_list claims = {0};

    VEC_EACH (run, runs) {
        char *claim = memory_printf("%s/%s" FORMAT_JOB_SUFFIX, run->folder, name);
        whole = !run->age && access(claim, F_OK) == 0 ? run->name : whole;
        free(claim);
    }
    runs_mark(runs, whole, age);
    VEC_EACH (run, runs)
        if (run->age == age && runs->count > 1)
            folder_list(&claims, run->folder, "*" FORMAT_JOB_SUFFIX, SIZE_MAX);
    VEC_EACH (claim, &claims)
        mark_named(runs, basename(*claim), strlen(basename(*claim)) - strlen(FORMAT_JOB_SUFFIX),
                   age);
    path_list_free(&claims);
    return whole;
}

const struct run *runs_newest_unmarked(const struct run_list *runs)
{
    VEC_EACH (run, runs)
        if (!run->age)
            return run;
    return NULL;
}
