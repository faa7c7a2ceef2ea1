#include "report/reader/folder.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "include/format.h"

void folder_list(struct path_list *list, const char *folder, const char *pattern, size_t limit)
{
    DIR *entries = opendir(folder);

    if (!entries)
        return;
    for (struct dirent *entry = readdir(entries); entry && limit; entry = readdir(entries)) {
        const char *name = entry->d_name;
        if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0 || fnmatch(pattern, name, 0) != 0)
            continue;
        VEC_PUSH(list, memory_printf("%s/%s", folder, name));
        limit--;
    }
    closedir(entries);
}

/* Anyone can make a folder under /tmp, so it must belong to the user whom it names. */
static bool is_fallback(const char *path, bool every_user)
{
    struct stat status;
    char *end;
    unsigned long user = strtoul(strrchr(path, '-') + 1, &end, 10);

    return !*end && lstat(path, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == user &&
           (every_user || user == geteuid());
}

void folder_list_fallbacks(struct path_list *list, bool every_user)
{
    const char *temporary = getenv("TMPDIR");
    struct path_list found = {};

    folder_list(&found, "/tmp", FORMAT_FALLBACK_PREFIX "[0-9]*", SIZE_MAX);
    if (temporary && *temporary && !folder_same(temporary, "/tmp"))
        folder_list(&found, temporary, FORMAT_FALLBACK_PREFIX "[0-9]*", SIZE_MAX);
    VEC_EACH (path, &found)
        if (is_fallback(*path, every_user))
            VEC_PUSH(list, memory_text(*path));
    path_list_free(&found);
}

/* Returns the absolute path with no "." part and no spare slash. */
static char *tidy(const char *path)
{
    char *here = *path == '/' ? nullptr : getcwd(nullptr, 0);
    char *whole = memory_printf("%s/%s", here ? here : "", path);
    char *result = memory_zeroed(strlen(whole) + 2, 1), *end = result, *rest = nullptr;

    for (char *part = strtok_r(whole, "/", &rest); part; part = strtok_r(nullptr, "/", &rest))
        if (strcmp(part, ".") != 0)
            end = stpcpy(stpcpy(end, "/"), part);
    free(whole);
    free(here);
    return result;
}

bool folder_same(const char *one, const char *other)
{
    struct stat a, b;

    if (stat(one, &a) == 0 && stat(other, &b) == 0)
        return a.st_dev == b.st_dev && a.st_ino == b.st_ino;

    char *first = tidy(one), *second = tidy(other);
    bool same = strcmp(first, second) == 0;
    free(first);
    free(second);
    return same;
}

void path_list_free(struct path_list *list)
{
    VEC_EACH (path, list)
        free(*path);
    free(list->at);
    *list = (struct path_list){};
}
