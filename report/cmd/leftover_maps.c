#include "report/cmd/leftover_maps.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SECOND 1000000000U

/* The profile may be from a container, in which the pid and the path mean something else. */
static bool is_left_by(const struct profile *profile, const char *path)
{
    struct stat status;

    return strcmp(profile_info(profile, INFO_OUR_MAP), path) == 0 && lstat(path, &status) == 0 &&
           (uint64_t)status.st_mtime + 1 >= profile->header.start_realtime / SECOND &&
           kill((pid_t)profile->header.pid, 0) != 0 && errno == ESRCH;
}

void leftover_maps_remove(const struct recording *recording)
{
    VEC_EACH (profile, &recording->profiles) {
        if (profile->unusable || profile->header.ending == ENDING_EXIT ||
            profile->header.ending == ENDING_ROTATED)
            continue;

        char *path = memory_printf("/tmp/perf-%u.map", profile->header.pid);
        if (is_left_by(profile, path))
            unlink(path);
        free(path);
    }
}
