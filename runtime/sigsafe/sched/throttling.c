#include "runtime/sigsafe/sched/throttling.h"

#include <string.h>

#include "runtime/sigsafe/kernel/apart.h"
#include "runtime/sigsafe/kernel/clock.h"
#include "runtime/sigsafe/kernel/descriptor.h"
#include "runtime/sigsafe/store/store.h"
#include "runtime/sigsafe/text.h"

constexpr uint64_t FIRST_READING = 50 * NS_PER_MS;
constexpr uint64_t INTERVAL = NS_PER_SECOND;
constexpr uint64_t CLOSE_INTERVAL = 100 * NS_PER_MS;

enum { PATH_SIZE = 1024 };

static struct {
    struct lock lock;
    _Atomic uint64_t due;
    bool is_sought, is_seen;
    struct format_throttling reading;
    char folder[PATH_SIZE]; /* of the group with the limit */
    char text[2048];
} group;

void throttling_begin(void)
{
    group.lock = (struct lock){};
    group.due = clock_monotonic() + FIRST_READING;
    group.is_sought = group.is_seen = false;
}

static bool read_in(const char *folder, const char *name)
{
    char path[PATH_SIZE];
    struct text text = text_begin(path, sizeof path);
    text_add_path(&text, folder, name);
    return descriptor_read_file(path, group.text, sizeof group.text);
}

/* "max" and "-1", which stand for no limit, give 0. */
static void weigh_limit(const char *folder, bool is_v1)
{
    struct format_throttling *best = &group.reading;
    const char *at = group.text;
    if (!read_in(folder, is_v1 ? "cpu.cfs_quota_us" : "cpu.max"))
        return;
    group.is_seen = true;
    uint64_t quota = text_take_number(&at) * NS_PER_US;
    if (quota && is_v1 && read_in(folder, "cpu.cfs_period_us"))
        at = group.text;
    uint64_t period = text_take_number(&at) * NS_PER_US;
    if (!quota || !period ||
        (best->quota && quota * 1024 / period >= best->quota * 1024 / best->period))
        return;
    *best = (struct format_throttling){.quota = quota, .period = period};
    for (size_t i = 0; (group.folder[i] = folder[i]); i++)
        best->group = (best->group ^ (uint8_t)folder[i]) * HASH_FACTOR;
}

/* Returns the rest of the line of /proc/self/cgroup for the v1 controller, from its list on. */
static const char *find_v1(const char *lines)
{
    for (const char *at = strstr(lines, "cpu"); at; at = strstr(at + 1, "cpu")) {
        const char *start = at;
        while (start > lines && !strchr(":/\n", start[-1]))
            start--;
        if (start > lines && start[-1] == ':' && strchr(":,", at[-1]) && strchr(":,", at[3]))
            return start;
    }
    return nullptr;
}

/* A limit may be set at any level. In a container only the upper ones of the path may exist. */
static void seek_limit(void)
{
    char folder[PATH_SIZE];
    struct text text = text_begin(folder, sizeof folder);
    group.reading = (struct format_throttling){};
    descriptor_read_file("/proc/self/cgroup", group.text, sizeof group.text);
    const char *v1 = find_v1(group.text);
    const char *line = v1 ? v1 : strstr(group.text, "0::/");
    const char *path = line ? strchr(line, '/') : nullptr;
    text_add_path(&text, plan.sysfs, v1 ? "fs/cgroup/cpu" : "fs/cgroup");
    char *root_end = text.at;
    text_add(&text, path ? path : "");
    for (char *end = strchr(root_end, '\n'); end; end = strrchr(root_end, '/')) {
        *end = '\0';
        weigh_limit(folder, v1);
    }
    /* The root of cgroup v2 has no such file, and is all that a process in it can see. */
    group.is_seen |= path && !v1 && read_in(folder, "cgroup.controllers");
}

static void read_group(void *)
{
    struct format_throttling *reading = &group.reading;
    if (!group.is_sought)
        seek_limit();
    group.is_sought = true;
    reading->time = 0;
    if (!group.is_seen || (reading->quota && !read_in(group.folder, "cpu.stat")))
        return;
    reading->time = MAX(store_now(), 1);
    if (!reading->quota)
        return;
    reading->periods = text_number_after(group.text, "nr_periods");
    reading->throttled_periods = text_number_after(group.text, "nr_throttled");
    reading->throttled = text_number_after(group.text, "throttled_time") +
                         text_number_after(group.text, "throttled_usec") * NS_PER_US;
}

void throttling_store(struct thread *thread, uint64_t now, bool at_edge)
{
    bool is_wanted = group.is_sought ? group.reading.quota > 0 : plan.records_switches;
    if ((now < group.due && !(at_edge && is_wanted)) || plan.paused || !lock_try(&group.lock))
        return;
    apart_run(read_group, nullptr);
    group.due = !group.reading.quota    ? UINT64_MAX
                : plan.records_switches ? now + CLOSE_INTERVAL
                                        : now + INTERVAL;
    if (group.reading.time && thread->is_stored)
        stream_add_record(&thread->stream, RECORD_THROTTLING,
                          &(struct piece){&group.reading, sizeof group.reading}, 1);
    lock_give(&group.lock);
}
