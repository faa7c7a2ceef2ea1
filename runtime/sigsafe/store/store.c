#include "runtime/sigsafe/store/store.h"

#include <string.h>
#include <sys/mman.h>

#include "runtime/sigsafe/kernel/clock.h"
#include "runtime/sigsafe/kernel/lock.h"
#include "runtime/sigsafe/kernel/memory.h"
#include "runtime/sigsafe/kernel/sys.h"
#include "runtime/sigsafe/kernel/usage.h"
#include "runtime/sigsafe/store/file.h"

enum {
    FIRST_LENGTH = 64 << 10,
    LONGEST_STEP = 1 << 20, /* the most reserved space that a killed process leaves behind */
    FIRST_WINDOW = 256 << 10,
    LARGEST_WINDOW = 64 << 20,
    MAX_WINDOWS = 256,
    RESIDENT = 256 << 10, /* pages further back than this leave the host's resident set */
};

/* A mapped part of the file. Older windows stay, for the records that are updated in place. */
struct window {
    char *base;
    uint64_t offset, size;
};

static struct format_header header_without_file;
static struct format_ledger ledger_without_file;

struct format_header *store_header = &header_without_file;
THREAD_LOCAL uint64_t store_faults;

static struct format_ledger *ledger = &ledger_without_file;
static uint64_t size_cap = UINT64_MAX;
static uint32_t epoch;

static struct {
    struct lock lock;
    _Atomic enum drop refusal;
    uint64_t length;  /* of the file */
    uint64_t backed;  /* up to here, pages have disk blocks */
    uint64_t evicted; /* up to here, pages were dropped from the resident set */
    size_t window_count;
    struct window windows[MAX_WINDOWS];
} store;

/* Where a plain store would raise SIGBUS for want of disk blocks, the kernel's own gives EFAULT. */
static long back_page(void *page)
{
    long result = sys_call(SYS_clock_gettime, CLOCK_MONOTONIC_COARSE, page);
    if (result == 0)
        memset(page, 0, sizeof(struct timespec));
    store_faults++;
    return result;
}

static char *map_file(int fd, size_t size)
{
    long address = sys_call(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (address < 0)
        return NULL;
    sys_call(SYS_madvise, address, size, MADV_RANDOM); /* no read-ahead of holes */
    return as_pointer((uintptr_t)address);
}

bool store_join_ledger(int fd, uint64_t max_size)
{
    size_cap = max_size;
    char *page =
        fd >= 0 && file_ensure_length(fd, sizeof *ledger) ? map_file(fd, MEMORY_BLOCK) : NULL;
    if (page && back_page(page + sizeof *ledger) == 0)
        ledger = (struct format_ledger *)(void *)page;
    return ledger != &ledger_without_file;
}

bool store_is_capped(void)
{
    return __atomic_load_n(&ledger->bytes, __ATOMIC_RELAXED) + memory_page_size > size_cap;
}

static bool refuse(enum drop cause)
{
    store.refusal = cause;
    return false;
}

static struct window *last_window(void)
{
    return &store.windows[store.window_count - 1];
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
    if (store.window_count == MAX_WINDOWS || !memory_claim(size))
        return refuse(DROP_MEMORY);
    long address =
        sys_call(SYS_mremap, old->base + (offset - old->offset), 0, size, MREMAP_MAYMOVE);
    if (address < 0)
        return refuse(address == -EPERM ? DROP_UNREACHABLE : DROP_MEMORY);
    sys_call(SYS_madvise, old->base, old->size, MADV_DONTNEED);
    store.evicted = offset;
    store.windows[store.window_count++] =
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

/* Takes one page out of what the run may store. */
static bool charge_page(void)
{
    if (__atomic_add_fetch(&ledger->bytes, memory_page_size, __ATOMIC_RELAXED) <= size_cap)
        return true;
    __atomic_sub_fetch(&ledger->bytes, memory_page_size, __ATOMIC_RELAXED);
    return refuse(DROP_SIZE_CAP);
}

static bool back_up_to(uint64_t end)
{
    const struct window *window = last_window();
    for (; store.backed < end; store.backed += memory_page_size) {
        if (!charge_page())
            return false;
        long result = back_page(window->base + (store.backed - window->offset));
        if (result < 0) {
            __atomic_sub_fetch(&ledger->bytes, memory_page_size, __ATOMIC_RELAXED);
            return refuse(result == -EFAULT ? DROP_DISK_FULL : DROP_UNREACHABLE);
        }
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

static void unmap_windows(void)
{
    for (size_t i = 0; i < store.window_count; i++)
        sys_call(SYS_munmap, store.windows[i].base, store.windows[i].size);
    store.window_count = 0;
    store.length = store.backed = store.evicted = 0;
}

void store_reset(void)
{
    unmap_windows();
    store.lock = (struct lock){0};
    store.refusal = DROP_UNREACHABLE;
    if (ledger == &ledger_without_file)
        ledger->bytes = 0;
    epoch++;
    header_without_file = (struct format_header){
        .magic = FORMAT_MAGIC,
        .version = FORMAT_VERSION,
        .header_size = sizeof(struct format_header),
        .used = sizeof(struct format_header),
        .start_realtime = clock_realtime(),
        .start_monotonic = clock_monotonic(),
    };
    store_header = &header_without_file;
}

bool store_create(int fd, const char *path)
{
    uint64_t limit = file_length_limit();
    uint64_t length = MIN(FIRST_LENGTH, limit);
    if (length < MEMORY_BLOCK || !file_adopt(fd, path, length))
        return refuse(DROP_FILE_LIMIT);
    char *base = map_file(fd, FIRST_WINDOW);
    if (!base)
        return refuse(DROP_MEMORY);
    store.windows[store.window_count++] = (struct window){base, 0, FIRST_WINDOW};
    store.length = length;
    if (!back_up_to(sizeof *store_header)) {
        unmap_windows();
        return false;
    }
    store_header = memcpy(base, &header_without_file, sizeof header_without_file);
    return true;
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
        return NULL;
    struct format_chunk *chunk = NULL;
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
        if (ending == ENDING_EXIT)
            usage_add_to_overflow(&ledger->overflow, &store_header->usage);
    } else if (lock_take(&store.lock)) {
        /* Growing again needs blocks for the rest of the last page, so keep it for an exec. */
        uint64_t length =
            ending == ENDING_EXIT ? store_header->used : MIN(store.backed, store.length);
        if (file_set_length(length) == 0) {
            store.length = length;
            store.backed = MIN(store.backed, align_up(length, memory_page_size));
        }
        lock_give(&store.lock);
    }
}
