#include "report/reader/window.h"

#include <string.h>
#include <time.h>

#include "report/reader/profile.h"

#define PROFILES "*" FORMAT_PROFILE_SUFFIX

static bool parse_name(const char *folder, uint64_t *start, uint64_t *end)
{
    char *rest;

    *start = strtoull(basename(folder), &rest, 10);
    *end = *rest == '-' ? strtoull(rest + 1, &rest, 10) : 0;
    return *start && *end > *start && !*rest;
}

uint64_t window_start(const char *folder)
{
    uint64_t start, end;

    return parse_name(folder, &start, &end) ? start : 0;
}

static bool has_ledger(const char *folder)
{
    struct path_list ledgers = {};

    folder_list(&ledgers, folder, "*" FORMAT_LEDGER_SUFFIX, 1);
    bool found = ledgers.count > 0;
    path_list_free(&ledgers);
    return found;
}

bool window_is(const char *folder)
{
    return window_start(folder) && !has_ledger(folder);
}

static int by_start(const void *left, const void *right)
{
    return ORDER(window_start(*(char *const *)left), window_start(*(char *const *)right));
}

void window_sort(struct path_list *windows)
{
    VEC_SORT(windows, by_start);
}

void window_list(struct path_list *windows, const char *run)
{
    struct path_list found = {};

    folder_list(&found, run, "[1-9]*-[1-9]*", SIZE_MAX);
    bool is_run = found.count && has_ledger(run);
    VEC_EACH (folder, &found)
        if (is_run ? window_start(*folder) : window_is(*folder))
            VEC_PUSH(windows, memory_text(*folder));
    path_list_free(&found);
}

static bool is_being_written(const char *window)
{
    struct path_list files = {};
    struct format_header header;
    bool running = false;

    folder_list(&files, window, PROFILES, SIZE_MAX);
    VEC_EACH (file, &files)
        running = running || (profile_peek(*file, &header) && profile_is_running(*file, &header));
    path_list_free(&files);
    return running;
}

static bool is_in_range(const char *window, const struct window_range *range)
{
    uint64_t start, end;

    return parse_name(window, &start, &end) && end > range->since &&
           (!range->until || start < range->until);
}

bool window_settle(struct window_range *range, struct path_list *windows)
{
    size_t count = windows->count;
    uint64_t start, end;
    bool any = false;

    window_sort(windows);
    /* The file of a process that sleeps stays open long after its window has ended. */
    for (; range->last && count; count--) {
        parse_name(windows->at[count - 1], &start, &end);
        if (end <= (uint64_t)time(nullptr) || !is_being_written(windows->at[count - 1]))
            *range = (struct window_range){start, start + 1, false};
    }
    VEC_EACH (window, windows)
        any |= is_in_range(*window, range);
    return any && !range->last;
}

void window_list_profiles(struct path_list *files, const char *run, const char *prefix,
                          const struct window_range *range, size_t limit)
{
    static const struct window_range all;
    char *pattern = memory_printf("%s" PROFILES, prefix ? prefix : "");
    struct path_list windows = {};
    size_t before = files->count;

    range = range ? range : &all;
    if (!window_range_is_set(range))
        folder_list(files, run, pattern, limit);
    window_list(&windows, run);
    window_sort(&windows);
    for (size_t i = windows.count; i > 0 && files->count - before < limit; i--)
        if (is_in_range(windows.at[i - 1], range))
            folder_list(files, windows.at[i - 1], pattern, limit - (files->count - before));
    path_list_free(&windows);
    free(pattern);
}
