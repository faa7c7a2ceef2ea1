#include "runtime/sigsafe/store/retention.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "runtime/sigsafe/kernel/descriptor.h"
#include "runtime/sigsafe/store/ledger.h"
#include "runtime/sigsafe/text.h"

/* In percent of the cap. The rest is for the window that begins; the gap spares most a recount. */
enum { HIGH_WATER = 75, LOW_WATER = 70, STAT_BLOCK = 512 };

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
    _Alignas(struct kernel_dirent) char entries[2048];
};

static void listing_open(struct listing *listing, int folder, const char *name)
{
    int flags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
    listing->fd = descriptor_open(SYS_REQUEST(SYS_openat, folder, name, flags));
    listing->at = listing->end = 0;
}

/* Returns NULL at the end, and closes the folder. */
static const char *listing_next(struct listing *listing)
{
    if (listing->fd < 0)
        return NULL;
    if (listing->at == listing->end) {
        listing->at = 0;
        listing->end =
            sys_call(SYS_getdents64, listing->fd, listing->entries, sizeof listing->entries);
    }
    if (listing->end <= 0) {
        descriptor_close(listing->fd);
        return NULL;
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
    return (struct range){0};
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

/* A profile's name ends in HOST-PID-RANDOM, and a host may have dashes of its own. */
static bool is_of_host(const char *name, const char *host)
{
    size_t end = strlen(name);
    size_t length = strlen(host);
    for (int dashes = 0; end && dashes < 2;)
        dashes += name[--end] == '-';
    return end >= length && strncmp(name + end - length, host, length) == 0;
}

/* Returns the bytes of this host's profiles that it weighed or removed. */
static uint64_t visit(int run, struct range window, const char *host, enum action action)
{
    char folder[48];
    struct text text = text_begin(folder, sizeof folder);
    struct listing listing;
    uint64_t bytes = 0;
    retention_name_window(&text, window);
    listing_open(&listing, run, folder);
    for (const char *name; (name = listing_next(&listing));) {
        struct stat status = {0};
        bool is_ours = is_of_host(name, host);
        if (!is_profile(name) || !(is_ours || action == REMOVE_ALL))
            continue;
        if (is_ours)
            sys_call(SYS_newfstatat, listing.fd, name, &status, AT_SYMLINK_NOFOLLOW);
        if (action == WEIGH || sys_call(SYS_unlinkat, listing.fd, name, 0) == 0)
            bytes += (uint64_t)status.st_blocks * STAT_BLOCK;
    }
    if (action != WEIGH)
        sys_call(SYS_unlinkat, run, folder, AT_REMOVEDIR);
    return bytes;
}

static uint64_t visit_ended(int run, uint64_t time, const char *host, enum action action)
{
    struct listing listing;
    uint64_t bytes = 0;
    listing_open(&listing, run, ".");
    for (struct range window; (window = next_window(&listing)).start;)
        bytes += window.end <= time ? visit(run, window, host, action) : 0;
    return bytes;
}

static struct range first_after(int run, uint64_t time)
{
    struct listing listing;
    struct range first = {UINT64_MAX, UINT64_MAX};
    listing_open(&listing, run, ".");
    for (struct range window; (window = next_window(&listing)).start;)
        first = window.end > time && window.end < first.end ? window : first;
    return first;
}

void retention_enforce(int run, const char *host, uint64_t oldest, uint64_t now)
{
    ledger_refund(visit_ended(run, oldest, host, REMOVE_ALL));
    if (!ledger_is_above(HIGH_WATER))
        return;
    /* The user may have taken windows away, as a job that uploads them does. */
    uint64_t charged = ledger_charged();
    ledger_refund(minus_or_zero(charged, visit_ended(run, UINT64_MAX, host, WEIGH)));
    for (struct range window = {0};
         ledger_is_above(LOW_WATER) && (window = first_after(run, window.end)).end <= now;)
        ledger_refund(visit(run, window, host, REMOVE_OURS));
}
