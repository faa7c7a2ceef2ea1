#include "runtime/sigsafe/kernel/usage.h"

#include <string.h>
#include <sys/resource.h>

#include "runtime/sigsafe/kernel/clock.h"
#include "runtime/sigsafe/kernel/descriptor.h"
#include "runtime/sigsafe/text.h"

/* Fields of /proc/PID/stat, numbered as in proc(5). */
enum { STAT_STATE = 3, STAT_MINOR = 10, STAT_MAJOR = 12, STAT_USER = 14, STAT_SYSTEM = 15 };

static uint64_t nanoseconds(struct timeval time)
{
    return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_usec * NS_PER_US;
}

static bool read_rusage(struct format_usage *usage, int who)
{
    struct rusage used = {};
    if (sys_call(SYS_getrusage, who, &used) < 0)
        return false;
    usage->value[USAGE_USER_NS] = nanoseconds(used.ru_utime);
    usage->value[USAGE_SYSTEM_NS] = nanoseconds(used.ru_stime);
    usage->value[USAGE_MINOR_FAULTS] = (uint64_t)used.ru_minflt;
    usage->value[USAGE_MAJOR_FAULTS] = (uint64_t)used.ru_majflt;
    usage->value[USAGE_VOLUNTARY_SWITCHES] = (uint64_t)used.ru_nvcsw;
    usage->value[USAGE_FORCED_SWITCHES] = (uint64_t)used.ru_nivcsw;
    return true;
}

bool usage_without_clock(struct format_usage *usage)
{
    return read_rusage(usage, RUSAGE_THREAD);
}

static enum usage_result read_own(struct format_usage *usage, clockid_t clock, int who)
{
    /* The clock comes first: reading it brings the kernel's other figures up to date. */
    bool has_cpu = clock_cpu(clock, &usage->value[USAGE_CPU_NS]);
    if (!read_rusage(usage, who))
        return has_cpu ? USAGE_READ_CPU : USAGE_READ_NOTHING;
    if (!has_cpu)
        usage->value[USAGE_CPU_NS] = usage->value[USAGE_USER_NS] + usage->value[USAGE_SYSTEM_NS];
    return USAGE_READ_ALL;
}

enum usage_result usage_of_this_thread(struct format_usage *usage)
{
    return read_own(usage, CLOCK_THREAD_CPUTIME_ID, RUSAGE_THREAD);
}

enum usage_result usage_of_process(struct format_usage *usage)
{
    return read_own(usage, CLOCK_PROCESS_CPUTIME_ID, RUSAGE_SELF);
}

static bool read_task_file(int tid, const char *file, char *buffer, size_t size)
{
    char path[64];
    struct text text = text_begin(path, sizeof path);
    text_add(&text, "/proc/self/task/");
    text_add_number(&text, (uint64_t)tid, 10);
    text_add(&text, file);
    return descriptor_read_file(path, buffer, size);
}

static bool parse_stat(const char *stat, struct format_usage *usage, char *name)
{
    const char *name_start = strchr(stat, '(');
    const char *at = strrchr(stat, ')');
    if (!name_start || at <= name_start)
        return false;
    memset(name, 0, 16);
    memcpy(name, name_start + 1, (size_t)MIN(at - name_start - 1, 16));

    uint64_t field[STAT_SYSTEM + 1] = {};
    for (int i = STAT_STATE; i <= STAT_SYSTEM; i++) {
        at = strchr(at, ' ');
        if (!at)
            return false;
        field[i] = text_take_number(&at);
    }
    usage->value[USAGE_MINOR_FAULTS] = field[STAT_MINOR];
    usage->value[USAGE_MAJOR_FAULTS] = field[STAT_MAJOR];
    /* These are in hundredths of a second, so they give only the proportion. */
    uint64_t cpu = usage->value[USAGE_CPU_NS];
    uint64_t ticks = field[STAT_USER] + field[STAT_SYSTEM];
    usage->value[USAGE_SYSTEM_NS] = ticks ? cpu / ticks * field[STAT_SYSTEM] : 0;
    usage->value[USAGE_USER_NS] = cpu - usage->value[USAGE_SYSTEM_NS];
    return true;
}

enum usage_result usage_of_thread(int tid, struct format_usage *usage, char *name)
{
    static char text[16384]; /* Callers hold the thread list's lock, and may have a tiny stack. */
    if (!clock_cpu(clock_of_thread(tid), &usage->value[USAGE_CPU_NS]))
        return USAGE_READ_NOTHING;
    if (!read_task_file(tid, "/stat", text, sizeof text) || !parse_stat(text, usage, name) ||
        !read_task_file(tid, "/status", text, sizeof text) || !strstr(text, "\nnonvoluntary_ctxt"))
        return USAGE_READ_CPU;
    usage->value[USAGE_VOLUNTARY_SWITCHES] = text_number_after(text, "\nvoluntary_ctxt_switches:");
    usage->value[USAGE_FORCED_SWITCHES] = text_number_after(text, "\nnonvoluntary_ctxt_switches:");
    return USAGE_READ_ALL;
}

uint64_t usage_minor_faults(void)
{
    struct rusage used = {};
    sys_call(SYS_getrusage, RUSAGE_THREAD, &used);
    return (uint64_t)used.ru_minflt;
}

void usage_add_to_overflow(struct format_overflow *overflow, const struct format_usage *usage)
{
    __atomic_fetch_add(&overflow->count, 1, __ATOMIC_RELAXED);
    for (int field = 0; field < USAGE_FIELDS; field++)
        __atomic_fetch_add(&overflow->usage.value[field], usage->value[field], __ATOMIC_RELAXED);
}
