#include "runtime/sigsafe/kernel/descriptor.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/stat.h>

#include "runtime/sigsafe/kernel/apart.h"
#include "runtime/sigsafe/kernel/clock.h"
#include "runtime/sigsafe/kernel/identity.h"
#include "runtime/sigsafe/kernel/lock.h"
#include "runtime/sigsafe/kernel/signal_set.h"
#include "runtime/sigsafe/libc.h"

enum {
    MAX_HANDLES = 8192,
    MAX_NUMBER = 65536, /* we keep none above this: the kernel's table is as long as the highest */
    SHARE = 8,          /* of the host's limit, when there is no room above that limit */
    LOST = -1,
    REDIRECTION_NS = 250000000,
};

struct kept {
    bool taken;
    atomic_int fd;
    atomic_int readers; /* that do without the lock */
    uint64_t event;     /* its ID, if it is a perf event */
    uint64_t mark;      /* tells this file from any other that may come to have its number */
};

static struct {
    struct lock lock;
    atomic_int brief, count;
    int first_free, end;
    struct kept handles[MAX_HANDLES];
} table;

static struct {
    atomic_int closing;
    _Atomic uint64_t until, gap_since;
    atomic_bool stays_closed; /* one of them is free as a rule, as in a daemon */
    _Atomic(const void *) closer;
} standard;

static _Atomic uint64_t ours[MAX_NUMBER / 64];

static void set_ours(int fd, bool is_ours)
{
    if (fd >= MAX_NUMBER)
        return;
    uint64_t bit = UINT64_C(1) << (fd % 64);
    if (is_ours)
        ours[fd / 64] |= bit;
    else
        ours[fd / 64] &= ~bit;
}

/* All perf events share one inode, but each has an ID. */
static uint64_t event_of(int fd)
{
    uint64_t id = 0;
    sys_call(SYS_ioctl, fd, PERF_EVENT_IOC_ID, &id);
    return id;
}

/* Returns 0 for a closed descriptor. id, which starts as 0, gets that of a perf event. */
static uint64_t mark_of(int fd, uint64_t *id)
{
    struct stat status = {};
    if (sys_call(SYS_fstat, fd, &status) < 0)
        return 0;
    if (status.st_size == 0 && (status.st_mode & S_IFMT & ~(mode_t)S_IFREG) == 0)
        *id = event_of(fd);
    return ((status.st_dev * HASH_FACTOR + status.st_ino) * HASH_FACTOR + *id) << 1 | 1;
}

void descriptor_closing_standard(void)
{
    standard.closer = lock_self();
    standard.until = clock_monotonic() + REDIRECTION_NS;
    standard.closing++; /* Sequentially consistent: descriptor_open sees this, or we see it. */
    descriptor_await_brief();
}

void descriptor_closed_standard(void)
{
    standard.closing--;
}

bool descriptor_open_would_wait(void)
{
    uint64_t now = standard.until && !standard.stays_closed ? clock_monotonic() : UINT64_MAX;
    if (now > standard.until || standard.closer == lock_self())
        return false;
    bool gap = standard.closing > 0;
    for (int fd = 0; fd <= 2 && !gap; fd++)
        gap = sys_call(SYS_fcntl, fd, F_GETFD) == -EBADF;
    if (!gap || !standard.gap_since)
        standard.gap_since = gap ? now : 0;
    else if (now > standard.gap_since + REDIRECTION_NS)
        standard.stays_closed = true;
    return gap;
}

int descriptor_open(const struct sys_request *request)
{
    const struct timespec pause = {.tv_nsec = 10 * NS_PER_US};
    if (apart_is_private)
        return (int)sys_invoke(request);
    table.brief++;
    while (descriptor_open_would_wait()) {
        table.brief--;
        sys_call(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &pause);
        table.brief++;
    }
    int fd = (int)sys_invoke(request);
    if (fd < 0)
        table.brief--;
    else
        set_ours(fd, true);
    return fd;
}

static void close_ours(int fd)
{
    set_ours(fd, false); /* first: the host may be given this number, and close it, at once */
    sys_call(SYS_close, fd);
}

void descriptor_close(int fd)
{
    if (apart_is_private) {
        sys_call(SYS_close, fd);
        return;
    }
    close_ours(fd);
    table.brief--;
}

/* A descriptor stays open when the limit falls below it, so there it costs the host nothing.
 * Only while there is no other thread, which would see the limit change. */
static long copy_above_limit(int fd, const struct rlimit *limit)
{
    struct rlimit raised = {MIN(limit->rlim_max, MAX_NUMBER), limit->rlim_max};

    if (sys_call(SYS_prlimit64, 0, RLIMIT_NOFILE, &raised, nullptr) < 0)
        return -EMFILE;
    long copy = sys_call(SYS_fcntl, fd, F_DUPFD_CLOEXEC, limit->rlim_cur);
    sys_call(SYS_prlimit64, 0, RLIMIT_NOFILE, limit, nullptr);
    return copy;
}

static long copy_below_limit(int fd, uint64_t limit)
{
    if ((uint64_t)table.count >= limit / SHARE)
        return -EMFILE;
    uint64_t lowest = limit >= UINT64_C(2) * FD_SETSIZE ? FD_SETSIZE : limit - limit / SHARE;
    return sys_call(SYS_fcntl, fd, F_DUPFD_CLOEXEC, lowest);
}

/* Copies a descriptor to a number out of the host's way. */
static int copy_aside(int fd)
{
    struct rlimit limit = {};
    long copy = sys_call(SYS_prlimit64, 0, RLIMIT_NOFILE, nullptr, &limit);
    if (copy < 0)
        return LOST;
    bool has_room_above =
        limit.rlim_cur < MIN(limit.rlim_max, MAX_NUMBER / 2) && libc_is_single_threaded();
    copy = has_room_above ? copy_above_limit(fd, &limit) : -1;
    if (copy < 0)
        copy = copy_below_limit(fd, limit.rlim_cur);
    if (copy >= MAX_NUMBER)
        sys_call(SYS_close, copy);
    if (copy < 0 || copy >= MAX_NUMBER)
        return LOST;
    set_ours((int)copy, true);
    return (int)copy;
}

static int keep_locked(int fd)
{
    int handle = table.first_free;
    while (handle < MAX_HANDLES && table.handles[handle].taken)
        handle++;
    int copy = handle < MAX_HANDLES ? copy_aside(fd) : LOST;
    if (copy == LOST)
        return -EMFILE;
    struct kept *kept = &table.handles[handle];
    *kept = (struct kept){.taken = true, .fd = copy};
    kept->mark = mark_of(copy, &kept->event);
    table.first_free = handle + 1;
    table.end = MAX(table.end, handle + 1);
    table.count++;
    return handle;
}

int descriptor_keep(int fd)
{
    int handle = -EMFILE;
    if (lock_take(&table.lock)) {
        handle = keep_locked(fd);
        lock_give(&table.lock);
    }
    descriptor_close(fd);
    return handle;
}

static bool is_intact(const struct kept *kept)
{
    if (!kept->taken || kept->fd == LOST)
        return false;
    if (kept->event)
        return event_of(kept->fd) == kept->event;
    return kept->mark && mark_of(kept->fd, &(uint64_t){}) == kept->mark;
}

static void forget(struct kept *kept)
{
    for (int i = 0; i < table.end && kept->fd != LOST; i++)
        if (&table.handles[i] != kept && table.handles[i].taken && table.handles[i].fd == kept->fd)
            kept->fd = LOST; /* the number has since gone to another of ours */
    if (kept->fd != LOST)
        set_ours(kept->fd, false);
    kept->fd = LOST;
}

int descriptor_use(int handle)
{
    struct kept *kept = &table.handles[handle];
    if (!lock_take(&table.lock))
        return -EBADF;
    if (is_intact(kept))
        return kept->fd;
    if (!apart_is_private)
        forget(kept);
    lock_give(&table.lock);
    return -EBADF;
}

void descriptor_done(void)
{
    lock_give(&table.lock);
}

long descriptor_read_event(int handle, void *buffer, size_t size)
{
    struct kept *kept = &table.handles[handle];
    kept->readers++; /* Sequentially consistent: we see the new number, or defend sees us. */
    int fd = kept->fd;
    bool is_ours = fd != LOST && kept->event && event_of(fd) == kept->event;
    long result = is_ours ? sys_call(SYS_read, fd, buffer, size) : -EBADF;
    kept->readers--;
    return result;
}

void descriptor_release(int handle)
{
    struct kept *kept = &table.handles[handle];
    if (apart_is_private || !lock_take(&table.lock))
        return;
    if (is_intact(kept))
        close_ours(kept->fd);
    else
        forget(kept);
    kept->taken = false;
    table.first_free = MIN(table.first_free, handle);
    table.count--;
    lock_give(&table.lock);
}

bool descriptor_read_file(const char *path, char *buffer, size_t size)
{
    long length = -1;
    int fd = descriptor_open(SYS_REQUEST(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC));
    if (fd >= 0) {
        length = sys_call(SYS_read, fd, buffer, size - 1);
        descriptor_close(fd);
    }
    buffer[MAX(length, 0)] = '\0';
    return length > 0;
}

static int next_marked(unsigned first, unsigned last)
{
    for (unsigned fd = first; fd <= last && fd < MAX_NUMBER; fd = (fd | 63) + 1) {
        uint64_t bits = ours[fd / 64] >> (fd % 64);
        if (bits) {
            fd += (unsigned)__builtin_ctzll(bits);
            return fd <= last ? (int)fd : -1;
        }
    }
    return -1;
}

bool descriptor_any_kept(void)
{
    return table.count;
}

void descriptor_leave_table(void)
{
    if (!lock_take(&table.lock))
        return;
    unsigned end = 0;
    for (int handle = 0; handle < table.end; handle++)
        if (is_intact(&table.handles[handle]))
            end = MAX(end, (unsigned)table.handles[handle].fd + 1);
    for (unsigned first = apart_leave_table_from(end) ? 0 : end; first < end;) {
        int next = next_marked(first, end);
        unsigned kept = next < 0 ? end : (unsigned)next;
        if (kept > first)
            sys_call(SYS_CLOSE_RANGE, first, kept - 1, 0);
        first = kept + 1;
    }
    lock_give(&table.lock);
}

/* Returns the handle that really has this number, if any, and forgets those that have lost it. */
static struct kept *holder_of(int fd)
{
    struct kept *holder = nullptr;
    for (struct kept *kept = table.handles; kept < table.handles + table.end; kept++) {
        if (!kept->taken || kept->fd != fd)
            continue;
        if (is_intact(kept))
            holder = kept;
        else
            forget(kept);
    }
    return holder;
}

/* Whether a marked number is ours to keep; with move, hands it over to the host instead. */
static bool defend(int fd, bool move)
{
    signal_set saved = signals_block();
    struct kept *holder = nullptr;
    descriptor_await_brief();
    if (lock_take(&table.lock)) {
        holder = holder_of(fd);
        if (holder && move) {
            holder->fd = copy_aside(fd);
            sys_await_zero(&holder->readers);
            close_ours(fd);
        }
        lock_give(&table.lock);
    }
    signals_restore(saved);
    return holder || next_marked((unsigned)fd, (unsigned)fd) == fd;
}

int descriptor_find(unsigned first, unsigned last)
{
    if (!table.count && !table.brief)
        return -1;
    int fd = next_marked(first, last);
    if (fd >= 0 && identity_of_borrower())
        return -1; /* It has descriptors of its own, to close as it likes. */
    while (fd >= 0 && !defend(fd, false))
        fd = next_marked((unsigned)fd + 1, last);
    return fd;
}

void descriptor_vacate(int fd)
{
    descriptor_await_brief();
    if (descriptor_find((unsigned)fd, (unsigned)fd) >= 0)
        defend(fd, true);
}

void descriptor_await_brief(void)
{
    sys_await_zero(&table.brief);
}

void descriptor_after_fork(void)
{
    apart_after_fork();
    standard.closing = 0;
    standard.until = 0;
    if (table.count || table.brief) {
        for (int handle = 0; handle < table.end; handle++)
            if (is_intact(&table.handles[handle]))
                sys_call(SYS_close, table.handles[handle].fd);
        memset(ours, 0, sizeof ours);
    }
    memset(&table, 0, offsetof(typeof(table), handles) + (size_t)table.end * sizeof *table.handles);
}
