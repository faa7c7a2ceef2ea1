#include "runtime/sigsafe/kernel/memory.h"

#include <sys/mman.h>
#include <sys/resource.h>

#include "runtime/sigsafe/kernel/sys.h"

enum { SHARE = 16 }; /* we take at most this fraction of a limit ... */
constexpr uint64_t LEAST_SHARE = UINT64_C(1)
                                 << 20; /* ... or what one thread and its profile need */

size_t memory_page_size = MEMORY_BLOCK;
static _Atomic uint64_t claimed;

static uint64_t limit(void)
{
    uint64_t space = sys_limit(RLIMIT_AS);
    uint64_t data = sys_limit(RLIMIT_DATA);
    return MIN(space, data);
}

bool memory_is_limited(void)
{
    return limit() != UINT64_MAX;
}

bool memory_claim(size_t size)
{
    uint64_t share = limit() / SHARE;
    if (atomic_fetch_add(&claimed, size) + size <= MAX(share, LEAST_SHARE))
        return true;
    claimed -= size;
    return false;
}

void memory_release(size_t size)
{
    claimed -= size;
}

void *memory_map(size_t size)
{
    if (!memory_claim(size))
        return nullptr;
    /* MAP_STACK keeps huge pages away, which would make the untouched parts resident. */
    long address = sys_call(SYS_mmap, nullptr, size, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (address >= 0)
        return as_pointer((uintptr_t)address);
    claimed -= size;
    return nullptr;
}

/* rt_sigprocmask reads the new mask before it finds that the operation is not valid. */
static long try_read(uintptr_t address)
{
    address = align_down(address, sizeof(uint64_t));
    return address ? sys_call(SYS_rt_sigprocmask, -1, address, nullptr, sizeof(uint64_t)) : -EFAULT;
}

bool memory_probe(uintptr_t address)
{
    return try_read(address) == -EINVAL;
}

bool memory_probe_bytes(uintptr_t address, size_t size)
{
    uintptr_t last = address + size - 1;
    return memory_probe(address) && ((address ^ last) < MEMORY_BLOCK || memory_probe(last));
}

bool memory_is_bad(const void *pointer, size_t size)
{
    uintptr_t first = (uintptr_t)pointer;
    uintptr_t last = first + size - 1;
    return try_read(first) == -EFAULT ||
           ((first ^ last) >= MEMORY_BLOCK && try_read(last) == -EFAULT);
}
