#include "runtime/sigsafe/store/ledger.h"

#include <sys/mman.h>

#include "runtime/sigsafe/kernel/memory.h"
#include "runtime/sigsafe/kernel/sys.h"
#include "runtime/sigsafe/kernel/usage.h"
#include "runtime/sigsafe/store/file.h"

static struct format_ledger without_file;
static struct format_ledger *ledger = &without_file;
static bool is_counted; /* in the overflow, for an earlier window */
static uint64_t size_cap = UINT64_MAX / 100;

bool ledger_join(int fd, uint64_t max_size)
{
    size_cap = max_size;
    char *page =
        fd >= 0 && file_ensure_length(fd, sizeof *ledger) ? file_map(fd, MEMORY_BLOCK) : nullptr;
    if (!page)
        return false;
    bool is_backed = file_back_page(page + sizeof *ledger) == 0;
    if (is_backed && ledger == &without_file) {
        ledger = (void *)page;
        return true;
    }
    /* In place of the last, which other threads may be using. */
    if (is_backed && sys_call(SYS_mremap, page, MEMORY_BLOCK, MEMORY_BLOCK,
                              MREMAP_MAYMOVE | MREMAP_FIXED, ledger) >= 0)
        return true;
    sys_call(SYS_munmap, page, MEMORY_BLOCK);
    return false;
}

void ledger_after_fork(void)
{
    without_file.bytes = 0;
    is_counted = false;
}

bool ledger_charge_page(void)
{
    if (__atomic_add_fetch(&ledger->bytes, memory_page_size, __ATOMIC_RELAXED) <= size_cap)
        return true;
    ledger_refund(memory_page_size);
    return false;
}

uint64_t ledger_charged(void)
{
    return __atomic_load_n(&ledger->bytes, __ATOMIC_RELAXED);
}

void ledger_refund(uint64_t bytes)
{
    uint64_t old = ledger_charged();
    while (!__atomic_compare_exchange_n(&ledger->bytes, &old, minus_or_zero(old, bytes), true,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}

bool ledger_is_above(unsigned percent)
{
    return ledger_charged() + memory_page_size > size_cap * percent / 100;
}

void ledger_add_process(const struct format_usage *usage)
{
    usage_add_to_overflow(&ledger->overflow, usage);
    if (is_counted)
        __atomic_fetch_sub(&ledger->overflow.count, 1, __ATOMIC_RELAXED);
    is_counted = true;
}

uint64_t ledger_order(void)
{
    return __atomic_load_n(&ledger->order, __ATOMIC_RELAXED);
}

bool ledger_claim_window(uint64_t start)
{
    return __atomic_exchange_n(&ledger->window, start, __ATOMIC_RELAXED) != start;
}
