#include "runtime/sigsafe/store/store.h"

#include <string.h>
#include <sys/mman.h>

#include "runtime/sigsafe/kernel/clock.h"
#include "runtime/sigsafe/kernel/identity.h"
#include "runtime/sigsafe/kernel/lock.h"
#include "runtime/sigsafe/kernel/memory.h"
#include "runtime/sigsafe/kernel/sys.h"

#include "runtime/sigsafe/store/ledger.h"

enum {
    FIRST_LENGTH = 64 << 10,
    LONGEST_STEP = 1 << 20, /* the most reserved space that a killed process leaves behind */
    FIRST_WINDOW = 256 << 10,
    LARGEST_WINDOW = 64 << 20,
    MAX_WINDOWS = 256,
    RESIDENT = 64 << 10, /* pages further back than this leave the host's resident set */
};

/* A mapped part of the file. Older windows stay, for the records that are updated in place. */
struct window {
    char *base;
    uint64_t offset, size;
};

struct windows {
    size_t count;
    struct window at[MAX_WINDOWS];
};

static struct format_header header_without_file;
struct format_header *store_header = &header_without_file;

static uint32_t epoch;
static struct windows mapped[2]; /* of this file and of the last, in turn */

static struct {
    struct lock lock;
    _Atomic enum drop refusal;
    uint64_t length;  /* of the file */
    uint64_t backed;  /* up to here, pages have disk blocks */
    uint64_t evicted; /* up to here, pages were dropped from the resident set */
} store;

static struct {
    char *base; /* or nullptr, and why not */
    enum drop refusal;
    uint64_t length;
} prepared = {.refusal = DROP_UNREACHABLE};

static struct windows *windows(void)
{
    return &mapped[epoch % 2];
}

static bool refuse(enum drop cause)
{
    store.refusal = cause;
    return false;
}

static struct window *last_window(void)
{
    return &windows()->at[windows()->count - 1];
}

/* mremap copies a shared mapping and lengthens the copy, with no need of a descriptor. Each window
 * has a spare page, so that the next can start from a page that is mapped. */
static bool map_up_to(uint64_t end)
{
    const struct window *old = last_window();
    if (end + memory_page_size <= old->offset + old->size)
        return true;
    uint64_t offset = align_down(store_header->used, memory_page_size);
    uint64_t size = memory_is_limited() ? old->size : MIN(2 * old->size, LARGEST_WINDOW);
    size = MAX(size, align_up(end - offset, memory_page_size) + memory_page_size);
    if (windows()->count == MAX_WINDOWS || !memory_claim(size))
        return refuse(DROP_MEMORY);
    long address =
        sys_call(SYS_mremap, old->base + (offset - old->offset), 0, size, MREMAP_MAYMOVE);
    if (address < 0)
        return refuse(address == -EPERM ? DROP_UNREACHABLE : DROP_MEMORY);
    sys_call(SYS_madvise, old->base, old->size, MADV_DONTNEED);
    store.evicted = offset;
    windows()->at[windows()->count++] =
        (struct window){as_pointer((uintptr_t)address), offset, size};
    return true;
}

static bool lengthen_to(uint64_t end)
{
    if (end <= store.length)
        return true;
    uint64_t limit = file_length_limit();
    uint64_t length = MAX(end, store.length + MIN(store.length, LONGEST_STEP));
    length = MIN(length, limit);
    if (length < end)
        return refuse(DROP_FILE_LIMIT);
    long result = file_set_length(length);
    if (result < 0)
        return refuse(result == -ENOSPC || result == -EDQUOT ? DROP_DISK_FULL : DROP_UNREACHABLE);
    store.length = length;
    return true;
}

/* Returns DROPS, or why the page cannot be had. */
static enum drop take_page(void *page)
{
    if (!ledger_charge_page())
        return DROP_SIZE_CAP;
    long result = file_back_page(page);
    if (result == 0)
        return DROPS;
    ledger_refund(memory_page_size);
    return result == -EFAULT ? DROP_DISK_FULL : DROP_UNREACHABLE;
}

static bool back_up_to(uint64_t end)
{
    const struct window *window = last_window();
    for (; store.backed < end; store.backed += memory_page_size) {
        enum drop refusal = take_page(window->base + (store.backed - window->offset));
        if (refusal != DROPS)
            return refuse(refusal);
    }
    return true;
}

/* The file keeps the data, and a page that is still in use comes back at its next touch. */
static void evict_old_pages(void)
{
    const struct window *window = last_window();
    if (store_header->used < store.evicted + UINT64_C(2) * RESIDENT)
        return;
    sys_call(SYS_madvise, window->base + (store.evicted - window->offset), RESIDENT, MADV_DONTNEED);
    store.evicted += RESIDENT;
}

/* A fork may come at any moment of this, and its child do it again. */
static void unmap(struct windows *old)
{
    for (size_t i; (i = old->count);) {
        __atomic_store_n(&old->count, --i, __ATOMIC_SEQ_CST);
        sys_call(SYS_munmap, old->at[i].base, old->at[i].size);
        memory_release(i ? old->at[i].size : 0);
    }
}

bool store_prepare(int fd, const char *path)
{
    uint64_t limit = file_length_limit();
    prepared.length = MIN(FIRST_LENGTH, limit);
    prepared.refusal = DROP_FILE_LIMIT;
    if (prepared.length < MEMORY_BLOCK || !file_prepare(fd, path, prepared.length))
        return false;
    char *base = file_map(fd, FIRST_WINDOW);
    prepared.refusal = base ? take_page(base) : DROP_MEMORY;
    if (prepared.refusal == DROPS)
        prepared.base = base;
    else if (base)
        sys_call(SYS_munmap, base, FIRST_WINDOW);
    return prepared.base;
}

static void start(struct format_header *header)
{
    memcpy(header->magic, FORMAT_MAGIC, sizeof header->magic);
    header->version = FORMAT_VERSION;
    header->used = header->header_size = sizeof *header;
    uint64_t now = clock_realtime();
    uint64_t early = minus_or_zero(now, header->start_realtime);
    header->start_realtime = now - early;
    header->start_monotonic = clock_monotonic() - early;
    header->updated = early;
    header->paused_since *= MAX(early, 1);
    epoch++;
    unmap(windows());
    file_switch();
    store.refusal = prepared.base ? DROP_UNREACHABLE : prepared.refusal;
    store.length = prepared.length;
    store.backed = memory_page_size;
    store.evicted = 0;
    if (prepared.base)
        windows()->at[windows()->count++] = (struct window){prepared.base, 0, FIRST_WINDOW};
    store_header = memcpy(prepared.base ? (void *)prepared.base : &header_without_file, header,
                          sizeof *header);
    prepared.base = nullptr;
    prepared.refusal = DROP_UNREACHABLE;
}

void store_begin(uint64_t start_time, uint32_t flags)
{
    long parent = sys_call(SYS_getppid);
    start(&(struct format_header){.start_realtime = start_time,
                                  .pid = (uint32_t)identity_pid(),
                                  .parent_pid = (uint32_t)MAX(parent, 0),
                                  .flags = flags,
                                  .image = sys_random()});
}

void store_continue(uint64_t start_time, bool paused)
{
    struct format_header header = {.start_realtime = start_time,
                                   .pid = store_header->pid,
                                   .parent_pid = store_header->parent_pid,
                                   .flags = store_header->flags | PROCESS_CONTINUED,
                                   .image = store_header->image + 1,
                                   .paused_since = paused};
    if (!lock_take(&store.lock))
        return;
    if (store_has_file())
        sys_call(SYS_madvise, last_window()->base, last_window()->size, MADV_DONTNEED);
    else
        memcpy(header.drops, store_header->drops, sizeof header.drops);
    start(&header);
    lock_give(&store.lock);
}

void store_after_fork(void)
{
    store.lock = (struct lock){};
    prepared.base = nullptr;
    unmap(&mapped[0]);
    unmap(&mapped[1]);
    store_header = &header_without_file;
    file_after_fork();
    ledger_after_fork();
}

bool store_has_file(void)
{
    return store_header != &header_without_file;
}

uint32_t store_epoch(void)
{
    return epoch;
}

uint64_t store_now(void)
{
    return minus_or_zero(clock_monotonic(), store_header->start_monotonic);
}

struct format_chunk *store_add_chunk(uint32_t stream, uint32_t size)
{
    if (!store_has_file() || !lock_take(&store.lock))
        return nullptr;
    struct format_chunk *chunk = nullptr;
    uint64_t start = store_header->used;
    uint64_t end = start + size;
    if (lengthen_to(end) && map_up_to(end) && back_up_to(end)) {
        chunk = (void *)(last_window()->base + (start - last_window()->offset));
        *chunk = (struct format_chunk){size, stream, 0, FORMAT_CHUNK_CHECK ^ size ^ stream};
        /* Release: a reader that sees the new end finds the chunk's header before it. */
        __atomic_store_n(&store_header->used, end, __ATOMIC_RELEASE);
        evict_old_pages();
    }
    lock_give(&store.lock);
    return chunk;
}

enum drop store_refusal(void)
{
    return store.refusal;
}

void store_count_drop(enum drop cause, uint64_t count)
{
    __atomic_fetch_add(&store_header->drops[cause], count, __ATOMIC_RELAXED);
}

void store_note_pause(bool paused, uint64_t time)
{
    struct format_header *header = store_header;
    time = MAX(minus_or_zero(time, header->start_realtime), 1);
    header->paused += paused ? 0 : minus_or_zero(time, header->paused_since);
    header->paused_since = paused ? time : 0;
}

void store_pin(void)
{
    if (!store_has_file() || !lock_take(&store.lock))
        return;
    file_pin();
    lock_give(&store.lock);
}

void store_reserve(uint64_t size, bool with_blocks)
{
    if (!store_has_file() || !lock_take(&store.lock))
        return;
    for (; size >= FIRST_LENGTH; size /= 2) {
        uint64_t end = store_header->used + size;
        if (map_up_to(end) && lengthen_to(end) && (!with_blocks || back_up_to(end)))
            break;
    }
    lock_give(&store.lock);
}

void store_end(enum ending ending)
{
    /* Release: a reader that sees the ending finds the final totals. */
    __atomic_store_n(&store_header->ending, ending, __ATOMIC_RELEASE);
    if (ending == ENDING_NONE)
        return;
    if (!store_has_file()) {
        /* After an exec, which may yet fail, the next image accounts for this one. */
        if (ending != ENDING_EXEC)
            ledger_add_process(&store_header->usage);
    } else if (lock_take(&store.lock)) {
        /* Growing again needs blocks for the rest of the last page, so keep it for an exec. */
        uint64_t length =
            ending != ENDING_EXEC ? store_header->used : MIN(store.backed, store.length);
        if (file_set_length(length) == 0) {
            store.length = length;
            store.backed = MIN(store.backed, align_up(length, memory_page_size));
        }
        lock_give(&store.lock);
    }
}
