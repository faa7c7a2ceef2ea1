#include "report/reader/arrivals.h"

#include <string.h>
#include <time.h>

#include "report/reader/window.h"

enum { MOST_LOOKS = 4, TAKEN = UINT8_MAX };

/* How long after its end a window may still gain a file, as from a machine whose clock is slow. */
enum { LATENESS_SECONDS = 300 };

static uint8_t *looks_at(struct arrivals *arrivals, const char *path)
{
    const char *name = basename(path);
    uint32_t number = pool_number(&arrivals->names, name, strlen(name));

    if (number == arrivals->looks.count)
        VEC_PUSH(&arrivals->looks, 0);
    return &arrivals->looks.at[number];
}

/* The first thread's stream begins once the description is whole. */
static bool is_ready(const struct profile *profile)
{
    return !profile->unusable &&
           (profile->header.ending != ENDING_NONE ||
            (profile->chunks.count && profile->chunks.at[profile->chunks.count - 1].stream));
}

static void take(struct arrivals *arrivals, struct profile *profile, struct profile_list *ready)
{
    uint8_t *looks = looks_at(arrivals, profile->path);

    if (is_ready(profile) || ++*looks == MOST_LOOKS) {
        *looks = TAKEN;
        VEC_PUSH(ready, *profile);
    } else {
        profile_free(profile);
    }
}

char *arrivals_run_folder(const struct profile *profile)
{
    char *folder = memory_text(profile->path);

    for (char *slash; (slash = strrchr(folder, '/'));) {
        *slash = '\0';
        if (!window_is(folder))
            break;
    }
    return folder;
}

void arrivals_offer(struct arrivals *arrivals, struct profile *profile, struct profile_list *ready)
{
    char *folder = arrivals_run_folder(profile);

    pool_text(&arrivals->folders, folder);
    free(folder);
    if (!arrivals->output && *profile_info(profile, INFO_OUTPUT))
        arrivals->output = memory_text(profile_info(profile, INFO_OUTPUT));
    take(arrivals, profile, ready);
}

/* With output set, takes only the profiles that were meant for it. */
static void collect_from(struct arrivals *arrivals, const char *folder, const char *output,
                         struct profile_list *ready)
{
    struct path_list files = {};

    folder_list(&files, folder, "*" FORMAT_PROFILE_SUFFIX, SIZE_MAX);
    window_list_profiles(&files, folder, nullptr,
                         &(struct window_range){.since = arrivals->since ? arrivals->since : 1},
                         SIZE_MAX);
    VEC_EACH (path, &files) {
        struct profile profile;
        if (*looks_at(arrivals, *path) == TAKEN)
            continue;
        profile_read(&profile, *path);
        if (output && is_ready(&profile) &&
            !folder_same(profile_info(&profile, INFO_OUTPUT), output)) {
            *looks_at(arrivals, *path) = TAKEN;
            profile_free(&profile);
        } else {
            take(arrivals, &profile, ready);
        }
    }
    path_list_free(&files);
}

void arrivals_collect(struct arrivals *arrivals, struct profile_list *ready)
{
    struct path_list fallbacks = {};
    uint64_t now = (uint64_t)time(nullptr);

    if (arrivals->output)
        folder_list_fallbacks(&fallbacks, true);
    for (uint32_t i = 0; i < arrivals->folders.entries.count; i++) {
        const char *folder = pool_key(&arrivals->folders, i);
        collect_from(arrivals, folder, nullptr, ready);
        VEC_EACH (fallback, &fallbacks) {
            char *stray = memory_printf("%s/%s", *fallback, basename(folder));
            collect_from(arrivals, stray, arrivals->output, ready);
            free(stray);
        }
    }
    path_list_free(&fallbacks);
    if (now > arrivals->since + LATENESS_SECONDS)
        arrivals->since = now - LATENESS_SECONDS;
}

void arrivals_free(struct arrivals *arrivals)
{
    pool_free(&arrivals->folders);
    pool_free(&arrivals->names);
    free(arrivals->looks.at);
    free(arrivals->output);
    *arrivals = (struct arrivals){};
}
