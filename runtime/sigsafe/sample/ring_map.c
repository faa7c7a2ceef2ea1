#include "runtime/sigsafe/sample/ring_map.h"

#include <fcntl.h>
#include <sys/mman.h>

#include "runtime/sigsafe/kernel/apart.h"
#include "runtime/sigsafe/kernel/descriptor.h"
#include "runtime/sigsafe/kernel/filter.h"
#include "runtime/sigsafe/kernel/memory.h"
#include "runtime/sigsafe/signals/claim.h"

struct ring_request {
    struct perf_event_attr *attr;
    size_t size;
    int tid;
    long result; /* the ring's address, or a negative errno */
};

static long ask_for_signals(int fd, int tid)
{
    struct f_owner_ex owner = {F_OWNER_TID, tid};
    long result = sys_call(SYS_fcntl, fd, F_SETOWN_EX, &owner);
    if (result == 0)
        result = sys_call(SYS_fcntl, fd, F_SETSIG, SIGNAL_TIMER);
    return result == 0 ? sys_call(SYS_fcntl, fd, F_SETFL, O_ASYNC) : result;
}

static void open_and_map(void *argument)
{
    struct ring_request *request = argument;
    int fd = descriptor_open(SYS_REQUEST(SYS_perf_event_open, request->attr,
                                         apart_is_private ? request->tid : 0, -1, -1,
                                         PERF_FLAG_FD_CLOEXEC));
    request->result = fd;
    if (fd < 0)
        return;
    const struct sys_request *map = SYS_REQUEST(SYS_mmap, nullptr, memory_page_size + request->size,
                                                PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    long result = request->attr->wakeup_events ? ask_for_signals(fd, request->tid) : 0;
    if (result == 0)
        result = sys_invoke(map);
    /* This is how the kernel refuses more locked memory. */
    request->result = result == -EPERM && filter_permits(map) ? -ENOBUFS : result;
    descriptor_close(fd); /* The mapping keeps the event alive, and the host keeps its numbers. */
}

int ring_open(struct ring *ring, struct perf_event_attr *attr)
{
    return ring_open_sized(ring, attr, memory_page_size);
}

int ring_open_sized(struct ring *ring, struct perf_event_attr *attr, size_t size)
{
    struct ring_request request = {attr, size, (int)sys_call(SYS_gettid), 0};
    /* An event that could not be mapped or closed would signal the thread for ever. */
    if (request.tid < 0 || !filter_permits(SYS_REQUEST(SYS_close)) ||
        !filter_permits(SYS_REQUEST(SYS_munmap)))
        return -EPERM;
    apart_run(open_and_map, &request);
    if (request.result < 0)
        return (int)request.result;
    *ring = (struct ring){.control = as_pointer((uintptr_t)request.result),
                          .data = as_pointer((uintptr_t)request.result + memory_page_size),
                          .words = size / sizeof(uint64_t),
                          .sample_type = attr->sample_type,
                          .period = attr->sample_period};
    return 0;
}

static size_t length_of(const struct ring *ring)
{
    return memory_page_size + ring->words * sizeof *ring->data;
}

void ring_close(struct ring *ring)
{
    if (ring->control)
        sys_call(SYS_munmap, ring->control, length_of(ring));
    ring->control = nullptr;
}

void ring_silence(const struct ring *ring)
{
    if (ring->control)
        sys_call(SYS_mmap, ring->control, length_of(ring), PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
}
