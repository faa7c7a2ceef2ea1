#include "runtime/output.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "config/run_name.h"
#include "runtime/environment.h"
#include "runtime/host.h"
#include "runtime/peers.h"
#include "runtime/sigsafe/kernel/clock.h"
#include "runtime/sigsafe/kernel/descriptor.h"
#include "runtime/sigsafe/store/store.h"
#include "runtime/sigsafe/text.h"

enum { PRIVATE_FOLDER = 0700, PRIVATE_FILE = 0600, NAME_ROOM = 160 };

static const struct settings *chosen;
static const char *folder_in_use;
static bool has_ledger;
static struct stat first_root;
static char temporary[256];
static char fallback[sizeof temporary + 32];
static char path[PATH_MAX]; /* of what is being made */

static struct stat root_now(void)
{
    struct stat status = {0};
    sys_call(SYS_newfstatat, AT_FDCWD, "/", &status, 0);
    return status;
}

static void make_absolute(char *setting, size_t size)
{
    struct text text = text_begin(path, MIN(size, sizeof path));
    text_add_path(&text, host.folder, setting);
    while (text.at > path + 1 && text.at[-1] == '/')
        *--text.at = '\0';
    if (setting[0] && !text.overflowed)
        memcpy(setting, path, (size_t)(text.at - path) + 1);
}

void output_choose(struct settings *settings)
{
    chosen = settings;
    first_root = root_now();
    make_absolute(settings->output, sizeof settings->output);
    make_absolute(settings->config, sizeof settings->config);
    make_absolute(settings->sysfs, sizeof settings->sysfs);
    if (!settings->run[0] && peers.names_run)
        memcpy(settings->run, peers.job, sizeof peers.job);
    if (!settings->run[0])
        run_name_make(settings->run, sizeof settings->run, clock_realtime(), host.command,
                      (uint32_t)(sys_random() >> 32));
    const char *wanted = environment_value(environment_of_host(), "TMPDIR");
    struct text text = text_begin(temporary, sizeof temporary);
    text_add(&text,
             wanted && wanted[0] == '/' && strlen(wanted) < sizeof temporary ? wanted : "/tmp");
}

/* Makes the folder at path, which ends at end, and any that are missing above it. */
static long make_folders(char *end)
{
    long result = sys_call(SYS_mkdirat, AT_FDCWD, path, PRIVATE_FOLDER);
    char *slash = result == -ENOENT ? memrchr(path, '/', (size_t)(end - path)) : NULL;
    if (slash && slash > path) {
        *slash = '\0';
        make_folders(slash);
        *slash = '/';
        result = sys_call(SYS_mkdirat, AT_FDCWD, path, PRIVATE_FOLDER);
    }
    if (result == 0) /* whatever the umask */
        sys_call(SYS_fchmodat, AT_FDCWD, path, PRIVATE_FOLDER);
    return result;
}

/* The output folder may be a link, but not one that somebody else has planted.
 * The stand-in, in a folder that all may write to, must be a folder of our own. */
static bool is_safe(const char *folder, long user)
{
    struct stat status = {0};
    long result = sys_call(SYS_newfstatat, AT_FDCWD, folder, &status, AT_SYMLINK_NOFOLLOW);
    if (folder == fallback)
        return result == 0 && S_ISDIR(status.st_mode) && status.st_uid == user &&
               !(status.st_mode & (S_IWGRP | S_IWOTH));
    return !S_ISLNK(status.st_mode) || status.st_uid == user || status.st_uid == 0;
}

/* The parent has made the run's folder. If it is gone, the path has come to mean something else. */
static bool is_forked(void)
{
    return store_header->flags & PROCESS_FORKED;
}

/* Nothing of ours belongs in the host's jail, and no report would find it there. */
static bool is_jailed(void)
{
    struct stat root = is_forked() ? root_now() : first_root;
    return root.st_dev != first_root.st_dev || root.st_ino != first_root.st_ino;
}

/* Leaves the run's folder in text, and returns its descriptor or a negative number. */
static int open_run(struct text *text, const char *folder, long user)
{
    *text = text_begin(path, sizeof path - NAME_ROOM);
    text_add(text, folder);
    if (folder == fallback)
        make_folders(text->at);
    text_add(text, "/");
    text_add(text, chosen->run);
    if (text->overflowed || !is_safe(folder, user))
        return -1;
    text->last += NAME_ROOM;
    const struct sys_request *request =
        SYS_REQUEST(SYS_openat, AT_FDCWD, path, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    int fd = descriptor_open(request);
    if (fd == -ENOENT && (folder == fallback || !is_forked())) {
        make_folders(text->at);
        fd = descriptor_open(request);
    }
    return fd;
}

static int create_file(int run, const char *name, int flags)
{
    flags |= O_RDWR | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
    int fd = descriptor_open(SYS_REQUEST(SYS_openat, run, name, flags, PRIVATE_FILE));
    struct stat status = {0};
    if (fd >= 0 && sys_call(SYS_fstat, fd, &status) == 0 && !status.st_size &&
        (~status.st_mode & PRIVATE_FILE))
        sys_call(SYS_fchmod, fd, PRIVATE_FILE); /* the umask took even our own rights */
    return fd;
}

static void join_ledger(int run)
{
    char name[NAME_ROOM];
    struct text text = text_begin(name, sizeof name);
    text_add(&text, host.name);
    text_add(&text, FORMAT_LEDGER_SUFFIX);
    int fd = create_file(run, name, 0);
    has_ledger = store_join_ledger(fd, chosen->max_size);
    if (fd >= 0)
        descriptor_close(fd);
}

/* A launcher that passes LD_PRELOAD to other hosts, but not the run's name, leaves the ranks there
 * in a folder named after the job. This tells the tool whose they are. */
static void claim_job(int run)
{
    char name[NAME_ROOM];
    struct text text = text_begin(name, sizeof name);
    text_add(&text, peers.job);
    text_add(&text, FORMAT_JOB_SUFFIX);
    int fd = create_file(run, name, O_EXCL);
    if (fd >= 0)
        descriptor_close(fd);
}

static bool create_in(const char *folder, long user)
{
    struct text text;
    int run = open_run(&text, folder, user);
    if (run < 0)
        return false;
    if (!has_ledger)
        join_ledger(run);
    if (peers.names_run && !is_forked() && strcmp(peers.job, chosen->run) != 0)
        claim_job(run);
    text_add(&text, "/");
    const char *name = text.at;
    text_add(&text, peers.prefix);
    text_add(&text, host.name);
    text_add(&text, "-");
    text_add_number(&text, store_header->pid, 10);
    text_add(&text, "-");
    text_add_number(&text, sys_random() >> 16, 16);
    text_add(&text, FORMAT_PROFILE_SUFFIX);
    int fd = store_is_capped() ? -1 : create_file(run, name, O_EXCL);
    if (fd >= 0) {
        if (!store_create(fd, path))
            sys_call(SYS_unlinkat, run, name, 0);
        descriptor_close(fd);
    }
    descriptor_close(run);
    folder_in_use = store_has_file() ? folder : NULL;
    return folder_in_use || store_is_capped();
}

void output_create_profile(void)
{
    long user = sys_call(SYS_geteuid);
    folder_in_use = NULL;
    if (create_in(chosen->output, user) || user < 0 || is_jailed())
        return;
    struct text text = text_begin(fallback, sizeof fallback);
    text_add_path(&text, temporary, FORMAT_FALLBACK_PREFIX);
    text_add_number(&text, (uint64_t)user, 10);
    create_in(fallback, user);
}

const char *output_folder(void)
{
    return folder_in_use;
}

bool output_is_fallback(void)
{
    return folder_in_use == fallback;
}
