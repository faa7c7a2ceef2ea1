#include "runtime/sigsafe/store/place.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "runtime/sigsafe/kernel/apart.h"
#include "runtime/sigsafe/kernel/descriptor.h"
#include "runtime/sigsafe/kernel/identity.h"
#include "runtime/sigsafe/store/ledger.h"
#include "runtime/sigsafe/store/retention.h"
#include "runtime/sigsafe/store/store.h"
#include "runtime/sigsafe/text.h"

enum { PRIVATE_FOLDER = 0700, PRIVATE_FILE = 0600, NAME_ROOM = 224 };

struct request {
    bool is_later;
    uint64_t now;
    long user;
    bool has_folder;
};

static const struct settings *chosen;
static struct place_names names;
static const char *folder_in_use;
static const char *folder_of_ledger;
static struct stat first_root;
static char fallback[PLACE_TEMPORARY_MAX + 32];
static char path[PATH_MAX]; /* of what is being made */

static struct stat root_now(void)
{
    struct stat status = {};
    sys_call(SYS_newfstatat, AT_FDCWD, "/", &status, 0);
    return status;
}

void place_choose(const struct settings *settings, struct place_names given)
{
    chosen = settings;
    names = given;
    first_root = root_now();
}

/* Makes the folder at path, and any that are missing above it. */
static long make_folders(void)
{
    long result = sys_call(SYS_mkdirat, AT_FDCWD, path, PRIVATE_FOLDER);
    char *slash = result == -ENOENT ? strrchr(path, '/') : nullptr;
    if (slash && slash > path) {
        *slash = '\0';
        make_folders();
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
    struct stat status = {};
    long result = sys_call(SYS_newfstatat, AT_FDCWD, folder, &status, AT_SYMLINK_NOFOLLOW);
    if (folder == fallback)
        return result == 0 && S_ISDIR(status.st_mode) && status.st_uid == user &&
               !(status.st_mode & (S_IWGRP | S_IWOTH));
    return !S_ISLNK(status.st_mode) || status.st_uid == user || status.st_uid == 0;
}

/* Nothing of ours belongs in the host's jail, and no report would find it there. */
static bool is_jailed(void)
{
    struct stat root = root_now();
    return root.st_dev != first_root.st_dev || root.st_ino != first_root.st_ino;
}

/* Opens the folder at path. Unless it must be there, it is made if missing. */
static int open_folder(bool must_be_there)
{
    const struct sys_request *request =
        SYS_REQUEST(SYS_openat, AT_FDCWD, path, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    int fd = descriptor_open(request);
    if (fd != -ENOENT || must_be_there)
        return fd;
    make_folders();
    return descriptor_open(request);
}

/* Leaves the run's folder in text, and returns its descriptor or a negative number. */
static int open_run(struct text *text, const char *folder, const struct request *request)
{
    *text = text_begin(path, sizeof path - NAME_ROOM);
    text_add(text, folder);
    if (folder == fallback)
        make_folders();
    text_add(text, "/");
    text_add(text, chosen->run);
    if (text->overflowed || !is_safe(folder, request->user))
        return -1;
    text->last += NAME_ROOM;
    /* If a folder that we have made is gone, its path has come to mean something else. */
    return open_folder(request->is_later && folder != fallback);
}

/* The same for the window in that folder. Before a new one, old ones are removed. */
static int open_window(struct text *text, int run, const struct request *request)
{
    uint64_t start = request->now - request->now % chosen->rotate_ns;
    text_add(text, "/");
    struct range seconds = {start / NS_PER_SECOND, (start + chosen->rotate_ns) / NS_PER_SECOND};
    retention_name_window(text, seconds);
    /* Once for each window on each host, however many processes come and go. */
    if (ledger_claim_window(start))
        retention_enforce(run, names.host, minus_or_zero(start, chosen->keep_ns) / NS_PER_SECOND,
                          seconds);
    return open_folder(false);
}

static int create_file(int run, const char *name, int flags)
{
    flags |= O_RDWR | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
    int fd = descriptor_open(SYS_REQUEST(SYS_openat, run, name, flags, PRIVATE_FILE));
    struct stat status = {};
    if (fd >= 0 && sys_call(SYS_fstat, fd, &status) == 0 && !status.st_size &&
        (~status.st_mode & PRIVATE_FILE))
        sys_call(SYS_fchmod, fd, PRIVATE_FILE); /* the umask took even our own rights */
    return fd;
}

/* Under rotation each folder has its own, since only those who write there can remove from it.
 * Returns false if this process may not write there. */
static bool join_ledger(int run, const char *folder)
{
    char name[NAME_ROOM];
    struct text text = text_begin(name, sizeof name);
    if (folder_of_ledger && !chosen->rotate_ns)
        return true;
    text_add(&text, names.host);
    text_add(&text, FORMAT_LEDGER_SUFFIX);
    int fd = create_file(run, name, 0);
    if (fd == -EACCES && folder_of_ledger)
        return false;
    if (folder != folder_of_ledger && ledger_join(fd, chosen->max_size))
        folder_of_ledger = folder;
    if (fd >= 0)
        descriptor_close(fd);
    return true;
}

/* A launcher that passes LD_PRELOAD to other hosts, but not the run's name, leaves the ranks there
 * in a folder named after the job. This tells the tool whose they are. */
static void claim_job(int run)
{
    char name[NAME_ROOM];
    struct text text = text_begin(name, sizeof name);
    text_add(&text, names.job);
    text_add(&text, FORMAT_JOB_SUFFIX);
    int fd = create_file(run, name, O_EXCL);
    if (fd >= 0)
        descriptor_close(fd);
}

static bool create_profile(struct text *text, int folder)
{
    text_add(text, "/");
    const char *name = text->at;
    text_add(text, names.prefix);
    text_add(text, names.host);
    text_add(text, "-");
    text_add_number(text, (uint64_t)identity_pid(), 10);
    text_add(text, "-");
    text_add_number(text, sys_random() >> 16, 16);
    text_add(text, FORMAT_PROFILE_SUFFIX);
    int fd = ledger_is_above(100) ? -1 : create_file(folder, name, O_EXCL);
    if (fd < 0)
        return false;
    if (chosen->rotate_ns)
        retention_hold(fd);
    bool is_made = store_prepare(fd, path);
    if (!is_made)
        sys_call(SYS_unlinkat, folder, name, 0);
    descriptor_close(fd);
    return is_made;
}

static bool create_in(const char *folder, const struct request *request)
{
    struct text text;
    int run = open_run(&text, folder, request);
    if (run < 0)
        return false;
    if (!join_ledger(run, folder)) {
        descriptor_close(run);
        return false;
    }
    if (names.job && !request->is_later)
        claim_job(run);
    int inner = chosen->rotate_ns ? open_window(&text, run, request) : run;
    bool is_made = inner >= 0 && create_profile(&text, inner);
    if (is_made)
        folder_in_use = folder;
    if (inner >= 0 && inner != run)
        descriptor_close(inner);
    descriptor_close(run);
    return is_made || ledger_is_above(100);
}

static void create(void *argument)
{
    struct request *request = argument;
    request->has_folder = create_in(chosen->output, request);
    if (request->has_folder || request->user < 0 || (request->is_later && is_jailed()))
        return;
    struct text text = text_begin(fallback, sizeof fallback);
    text_add_path(&text, names.temporary, FORMAT_FALLBACK_PREFIX);
    text_add_number(&text, (uint64_t)request->user, 10);
    request->has_folder = create_in(fallback, request);
}

bool place_prepare_profile(bool is_later, uint64_t now)
{
    struct request request = {is_later, now, sys_call(SYS_geteuid), false};
    apart_run(create, &request);
    return request.has_folder;
}

const char *place_folder(void)
{
    return folder_in_use;
}

bool place_is_fallback(void)
{
    return folder_in_use == fallback;
}
