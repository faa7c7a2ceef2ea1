#include "report/cmd/top_target.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "report/cmd/command.h"
#include "report/reader/arrivals.h"
#include "report/reader/window.h"
#include "report/reader/writer.h"
#include "report/util/text.h"

static int explain_absence(uint32_t pid, int error)
{
    if (error == ENOENT)
        text_warn("there is no process %u; to browse a run that has ended, name its folder", pid);
    else if (error)
        text_warn("cannot look into process %u: %s; run this as its user, or name its folder", pid,
                  strerror(error));
    else
        text_warn("process %u is not writing a profile; start it with `pmushim record` or with "
                  "LD_PRELOAD=libpmushim.so",
                  pid);
    return STATUS_FAILED;
}

/* What is under a process's root is out of reach once it has ended, but for a folder that is open.
 * The descriptor stays open for good. */
static void hold_folder(struct target *target)
{
    char *run = target->folder, *name = basename(run);
    char *parent = memory_printf("%.*s", (int)(name - run), run);
    int fd = open(parent, O_PATH | O_DIRECTORY | O_CLOEXEC);

    if (fd >= 0) {
        target->folder = memory_printf("/proc/self/fd/%d/%s", fd, name);
        free(run);
    }
    free(parent);
}

int target_of_process(struct target *target, uint32_t pid)
{
    char *path = writer_profile(pid, FORMAT_PROFILE_SUFFIX);
    struct profile profile;

    if (!path)
        return explain_absence(pid, errno);
    /* In a container, its profile and its binaries are under a root of its own. */
    if (access(path, F_OK) != 0) {
        char *inside = path;
        target->root = memory_printf("/proc/%u/root", pid);
        path = memory_printf("%s%s", target->root, inside);
        free(inside);
    }
    profile_read(&profile, path);

    const char *unusable = profile.unusable;
    if (unusable)
        text_warn("cannot read %s, the profile of process %u: %s", path, pid, unusable);
    target->folder = arrivals_run_folder(&profile);
    if (target->root)
        hold_folder(target);
    target->pid = profile.header.pid;
    profile_free(&profile);
    free(path);
    return unusable ? STATUS_FAILED : STATUS_OK;
}

/* Returns the start of one of its running processes, or 0. */
static uint64_t running_since(const char *folder)
{
    struct path_list files = {};
    struct format_header header;
    uint64_t start = 0;

    window_list_profiles(&files, folder, nullptr, nullptr, SIZE_MAX);
    VEC_EACH (path, &files)
        if (!start && profile_peek(*path, &header) && profile_is_running(*path, &header))
            start = header.start_realtime;
    path_list_free(&files);
    return start;
}

void target_in_folder(struct target *target, const char *output)
{
    struct path_list runs = {};
    uint64_t newest = 0;

    /* The folder may be a run's own. */
    if (running_since(output))
        return;
    folder_list(&runs, output, "*", SIZE_MAX);
    VEC_EACH (run, &runs) {
        uint64_t start = running_since(*run);
        if (start > newest) {
            newest = start;
            free(target->folder);
            target->folder = memory_text(*run);
        }
    }
    path_list_free(&runs);
}

void target_free(struct target *target)
{
    free(target->folder);
    free(target->root);
}
