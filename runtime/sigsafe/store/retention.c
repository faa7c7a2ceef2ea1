#include "runtime/sigsafe/store/retention.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "runtime/sigsafe/kernel/descriptor.h"
#include "runtime/sigsafe/store/ledger.h"
#include "runtime/sigsafe/text.h"

enum {
    HIGH_WATER = 75, /* percent of the cap; the rest is for the window that begins */
    STAT_BLOCK = 512,
    /* A thread of the host's does this work, so each turn gets a bounded share. */
    BATCH = 32,
    CHEAP_TO_WEIGH = 256,
};

enum action { WEIGH, REMOVE_OURS, REMOVE_ALL };

struct kernel_dirent {
    uint64_t inode, offset;
    uint16_t size;
    uint8_t type;
    char name[];
};

struct listing {
    int fd;
    long at, end;
    alignas(struct kernel_dirent) char entries[2048];
};

static void listing_open(struct listing *listing, int folder, const char *name)
{
    int flags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
    listing->fd = descriptor_open(SYS_REQUEST(SYS_openat, folder, name, flags));
    listing->at = listing->end = 0;
}

/* Returns nullptr at the end, and closes the folder. */
static const char *listing_next(struct listing *listing)
{
    if (listing->fd < 0)
        return nullptr;
    if (listing->at == listing->end) {
        listing->at = 0;
        listing->end =
            sys_call(SYS_getdents64, listing->fd, listing->entries, sizeof listing->entries);
    }
    if (listing->end <= 0) {
        descriptor_close(listing->fd);
        return nullptr;
    }
    const struct kernel_dirent *entry = (const void *)(listing->entries + listing->at);
    listing->at += entry->size;
    return entry->name;
}

/* Returns a window that starts at 0 at the end. */
static struct range next_window(struct listing *listing)
{
    for (const char *name; (name = listing_next(listing));) {
        struct range window = {text_take_number(&name), 0};
        if (*name++ != '-')
            continue;
        window.end = text_take_number(&name);
        if (window.start && window.end > window.start && !*name)
            return window;
    }
    return (struct range){};
}

void retention_name_window(struct text *text, struct range window)
{
    text_add_number(text, window.start, 10);
    text_add(text, "-");
    text_add_number(text, window.end, 10);
}

static bool is_profile(const char *name)
{
    const char *suffix = strrchr(name, '.');
    return suffix && strncmp(suffix, FORMAT_PROFILE_SUFFIX, sizeof FORMAT_PROFILE_SUFFIX) == 0;
}

static bool begins_with_host(const char *name, const char *host)
{
    size_t length = strlen(host);
    return strncmp(name, host, length) == 0 && name[length] == '-' &&
           strchr(name + length + 1, '-') == strrchr(name, '-');
}

/* A profile's name is HOST-PID-RANDOM, perhaps after rankN-. A host may have dashes of its own. */
static bool is_of_host(const char *name, const char *host)
{
    bool has_rank = strncmp(name, "rank", strlen("rank")) == 0;
    const char *rest = has_rank ? name + strlen("rank") : name;
    rest += strspn(rest, "0123456789");
    return begins_with_host(name, host) || (has_rank && *rest && begins_with_host(rest + 1, host));
}

/* A writer's lock lasts as long as its mapping. One that cannot move on still needs its old file.
 */
static bool is_in_use(int folder, const char *name)
{
    int flags = O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
    int fd = descriptor_open(SYS_REQUEST(SYS_openat, folder, name, flags));
    if (fd < 0)
        return false;
    bool is_locked = sys_call(SYS_flock, fd, LOCK_EX | LOCK_NB) == -EWOULDBLOCK;
    descriptor_close(fd);
    return is_locked;
}

void retention_hold(int fd)
{
    sys_call(SYS_flock, fd, LOCK_SH | LOCK_NB);
}

/* Adds the bytes of this host's profiles that it weighed or removed. Says whether it removed any.
 * REMOVE_ALL spares what was written after expiry: a file may go on long past its window. */
static bool visit(int run, struct range window, const char *host, enum action action,
                  uint64_t expiry, uint64_t *bytes)
{
    char folder[48];
    struct text text = text_begin(folder, sizeof folder);
    static struct listing listing;
    bool any = false;
    retention_name_window(&text, window);
    listing_open(&listing, run, folder);
    for (const char *name; (name = listing_next(&listing));) {
        struct stat status = {};
        bool is_ours = is_of_host(name, host);
        if (!is_profile(name) || !(is_ours || action == REMOVE_ALL))
            continue;
        sys_call(SYS_newfstatat, listing.fd, name, &status, AT_SYMLINK_NOFOLLOW);
        bool is_recent = action == REMOVE_ALL && (uint64_t)status.st_mtim.tv_sec > expiry;
        if (is_recent && !(is_ours && ledger_is_above(HIGH_WATER)))
            continue;
        bool removed = action != WEIGH && !is_in_use(listing.fd, name) &&
                       sys_call(SYS_unlinkat, listing.fd, name, 0) == 0;
        if (is_ours && (removed || action == WEIGH))
            *bytes += (uint64_t)status.st_blocks * STAT_BLOCK;
        any |= removed;
    }
    if (action != WEIGH)
        sys_call(SYS_unlinkat, run, folder, AT_REMOVEDIR);
    return any;
}

static struct listing windows;

static struct {
    size_t count, of;
    struct range at[BATCH + 1];
} batch;

/* Finds the oldest windows that end after this time. Returns false if the run cannot be listed. */
static bool take_batch(int run, uint64_t time)
{
    batch.count = batch.of = 0;
    listing_open(&windows, run, ".");
    bool is_open = windows.fd >= 0;
    for (struct range window; (window = next_window(&windows)).start; batch.of++) {
        if (window.end <= time)
            continue;
        size_t place = batch.count;
        for (; place && batch.at[place - 1].end > window.end; place--)
            batch.at[place] = batch.at[place - 1];
        batch.at[place] = window;
        batch.count = MIN(batch.count + 1, BATCH);
    }
    return is_open;
}

/* The user may have taken windows away, as a job that uploads them does. */
static void recount(int run, const char *host)
{
    uint64_t charged = ledger_charged();
    uint64_t bytes = 0;
    listing_open(&windows, run, ".");
    for (struct range window; (window = next_window(&windows)).start;)
        visit(run, window, host, WEIGH, 0, &bytes);
    ledger_refund(minus_or_zero(charged, bytes));
}

void retention_enforce(int run, const char *host, uint64_t oldest, struct range now)
{
    if (!take_batch(run, 0))
        return;
    uint64_t turn = now.start / (now.end - now.start);
    if (ledger_is_above(HIGH_WATER) && turn % (batch.of / CHEAP_TO_WEIGH + 1) == 0)
        recount(run, host);
    for (size_t i = 0, removed = 0; i < batch.count && removed < BATCH;) {
        struct range window = batch.at[i++];
        uint64_t bytes = 0;
        if (window.end > oldest && (window.end > now.start || !ledger_is_above(HIGH_WATER)))
            return;
        removed += visit(run, window, host, window.end <= oldest ? REMOVE_ALL : REMOVE_OURS, oldest,
                         &bytes);
        ledger_refund(bytes);
        if (i == BATCH && take_batch(run, window.end))
            i = 0;
    }
}
