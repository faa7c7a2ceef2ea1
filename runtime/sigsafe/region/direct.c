#include "runtime/sigsafe/region/direct.h"

#include <sys/mman.h>

#include "runtime/sigsafe/arch/counter.h"
#include "runtime/sigsafe/kernel/clock.h"
#include "runtime/sigsafe/kernel/descriptor.h"
#include "runtime/sigsafe/kernel/memory.h"
#include "runtime/sigsafe/kernel/signal_set.h"
#include "runtime/sigsafe/sample/totals.h"

/* The words that a read of a group gives. */
enum { GROUP_MEMBERS, GROUP_ENABLED, GROUP_RUNNING, GROUP_VALUES };

/* For read_group, which counter_io gives no context. */
static THREAD_LOCAL struct {
    struct direct *direct;
    uint64_t now;
} asked;

/* A thread may move to a core of another kind just before it reads a counter, and be killed for
 * naming one that is not there. */
static bool is_safe(const struct event_list *list)
{
    return list->cores.count == 1;
}

void direct_ask_for_access(struct event_list *list)
{
    for (size_t i = 0; is_safe(list) && i < list->count; i++)
        if (list->events[i].hardware)
            arch_counter_ask(&list->events[i].attr);
}

/* The kernel changes a page whenever its counter stops, starts or overflows. It does that on this
 * CPU, between two of our instructions, so volatile is order enough. */
static uint32_t changes_of(const struct direct_counter *group, size_t members)
{
    uint32_t changes = 0;
    for (size_t i = 0; i < members; i++)
        changes += group[i].page->lock;
    return changes;
}

static bool read_processor(const struct direct_counter *counter, uint64_t *value)
{
    const volatile struct perf_event_mmap_page *page = counter->page;
    uint32_t index = page->index;
    unsigned width = page->pmc_width;
    uint64_t raw = 0;
    if (!index || !page->cap_user_rdpmc || !width || !arch_counter_read(index - 1, &raw))
        return false;
    /* Only the low bits of this sum are sure, and the counter overflows before they wrap. */
    uint64_t since = (uint64_t)page->offset + raw - counter->value;
    *value = counter->value + (since & UINT64_MAX >> (64 - width));
    return true;
}

/* While no page has changed, the group has run without a break since the kernel last read it. */
static bool read_in_user_space(const struct direct_counter *group, size_t members, uint64_t *words)
{
    if (!group->is_anchored || changes_of(group, members) != group->changes)
        return false;
    for (size_t i = 0; i < members; i++)
        if (!read_processor(&group[i], &words[GROUP_VALUES + i]))
            return false;
    uint64_t since = minus_or_zero(asked.now, group->time);
    words[GROUP_MEMBERS] = members;
    words[GROUP_ENABLED] = group->enabled + since;
    words[GROUP_RUNNING] = group->running + since;
    return changes_of(group, members) == group->changes;
}

static long read_kernel(int handle, void *buffer, size_t size)
{
    asked.direct->reads++;
    long got = descriptor_read_event(handle, buffer, size);
    if (got >= 0)
        return got;
    signal_set mask = signals_block(); /* the longer way knows why */
    got = totals_counter_io.read(handle, buffer, size);
    signals_restore(mask);
    return got;
}

static void anchor(struct direct_counter *group, size_t members, const uint64_t *words)
{
    for (size_t i = 0; i < members; i++)
        group[i].value = words[GROUP_VALUES + i];
    group->enabled = words[GROUP_ENABLED];
    group->running = words[GROUP_RUNNING];
    group->time = clock_monotonic();
    group->is_anchored = true;
}

static long read_group(int handle, void *buffer, size_t size)
{
    const struct counter_set *set = asked.direct->set;
    size_t leader = 0;
    while (set->open[leader].handle != handle)
        leader++;
    struct direct_counter *group = &asked.direct->counters[leader];
    size_t members = set->open[leader].members;
    if (!group->page)
        return read_kernel(handle, buffer, size);
    if (read_in_user_space(group, members, buffer))
        return (long)size;
    group->is_anchored = false;
    group->changes = changes_of(group, members);
    long got = read_kernel(handle, buffer, size);
    if (got == (long)size)
        anchor(group, members, buffer);
    return got;
}

void direct_read(struct direct *direct, uint64_t now, struct format_cell *cells)
{
    static const struct counter_io io = {.read = read_group};
    asked.direct = direct;
    asked.now = now;
    counter_set_read(direct->set, &io, cells);
}

static bool map_page(struct direct_counter *counter, int handle)
{
    int fd = descriptor_use(handle);
    if (fd < 0)
        return false;
    long address = sys_call(SYS_mmap, nullptr, memory_page_size, PROT_READ, MAP_SHARED, fd, 0);
    descriptor_done();
    counter->page = address < 0 ? nullptr : as_pointer((uintptr_t)address);
    return counter->page && counter->page->cap_user_rdpmc;
}

static void unmap_pages(struct direct_counter *counters, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (counters[i].page)
            sys_call(SYS_munmap, counters[i].page, memory_page_size);
        counters[i] = (struct direct_counter){};
    }
}

void direct_map_pages(struct direct *direct)
{
    const struct counter_set *set = direct->set;
    direct->tried_pages = true;
    for (size_t leader = 0; is_safe(plan.counters.list) && leader < set->count; leader++) {
        size_t members = set->open[leader].members, mapped = 0;
        while (mapped < members &&
               map_page(&direct->counters[leader + mapped], set->open[leader + mapped].handle))
            mapped++;
        if (mapped < members)
            unmap_pages(&direct->counters[leader], members);
    }
}

void direct_unmap_pages(struct direct *direct)
{
    unmap_pages(direct->counters, direct->set->count);
}

void direct_start(struct direct *direct, const struct counter_set *set)
{
    direct->set = set;
    direct->reads = 0;
    direct->tried_pages = false;
    memset(direct->counters, 0, set->count * sizeof *direct->counters);
}
