#include "report/cmd/stat_outside.h"

#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "config/cause.h"
#include "config/files.h"
#include "report/cmd/command.h"
#include "report/cmd/perf_io.h"
#include "report/util/text.h"

/* A thread, a CPU, or the holder of the machine-wide events. */
struct outside_target {
    struct format_thread thread;
    struct counter_set set;
    struct format_cell *cells;
};

static struct outside_target *add_target(struct outside *outside, unsigned tid, uint16_t flags)
{
    VEC_PUSH(&outside->targets,
             (struct outside_target){
                 .thread = {.tid = tid, .flags = THREAD_FINAL | flags},
                 .cells = memory_zeroed(outside->plan.cells + 1, sizeof(struct format_cell))});
    return &outside->targets.at[outside->targets.count - 1];
}

static void open_cpus(struct outside *outside)
{
    char buffer[4096];
    struct span cpus = file_text(AT_FDCWD, "/sys/devices/system/cpu/online", buffer, sizeof buffer);

    for (unsigned cpu, last; span_take_range(&cpus, &cpu, &last);) {
        for (; cpu <= last; cpu++) {
            struct outside_target *target = add_target(outside, 0, 0);
            snprintf(target->thread.name, sizeof target->thread.name, "CPU%u", cpu);
            target->thread.started = cpu; /* which tells them apart, as they have no tid */
            counter_set_open(&target->set, &outside->plan, &perf_io, -1, (int)cpu, target->cells);
        }
    }
}

static bool open_process(struct outside *outside, int pid)
{
    char path[64];
    char name[32];
    uint64_t tid;

    snprintf(path, sizeof path, "/proc/%d/task", pid);
    struct folder_walk tasks = {.folder = folder_open(AT_FDCWD, path)};
    size_t first = outside->targets.count;
    /* All are listed first: one that starts later inherits counters, and must not get two sets. */
    for (const char *task; (task = folder_next(&tasks)) && span_integer(span_of(task), 10, &tid);) {
        struct format_thread *thread = &add_target(outside, (unsigned)tid, 0)->thread;
        snprintf(path, sizeof path, "%s/comm", task);
        span_copy(thread->name, sizeof thread->name,
                  span_first(file_text(tasks.folder, path, name, sizeof name), 15));
    }
    folder_close(tasks.folder);
    for (size_t i = first; i < outside->targets.count; i++) {
        struct outside_target *target = &outside->targets.at[i];
        counter_set_open(&target->set, &outside->plan, &perf_io, (int)target->thread.tid, -1,
                         target->cells);
    }
    return outside->targets.count > first;
}

static int open_processes(struct outside *outside, const char *pids)
{
    struct span rest = span_of(pids);

    do {
        struct span word = span_trim(span_cut(&rest, ", \n"));
        uint64_t pid;
        bool known = false;
        if (!span_integer(word, 10, &pid) || !pid || pid > INT_MAX) {
            text_warn("--pid: \"%.*s\" is not a process id; write PID,PID,...", SPAN_SHOWN(word));
            return STATUS_USAGE;
        }
        VEC_EACH (other, &outside->pids)
            known |= *other == (int)pid;
        VEC_PUSH(&outside->pids, (int)pid);
        if (!known && !open_process(outside, (int)pid)) {
            text_warn("there is no process %d; check its id", (int)pid);
            return STATUS_FAILED;
        }
    } while ((rest = span_trim(rest)).size);
    return STATUS_OK;
}

/* No process but a thread's own can read its usage, so here everything comes from perf. */
static void make_plan(struct outside *outside, struct event_list *list)
{
    struct format_cell cells[FORMAT_MAX_COUNTED];
    struct counter_set trial;

    for (struct event *event = list->events; event < list->events + list->count; event++) {
        if (event->kind == EVENT_KIND_USAGE && event->attr.config != PERF_COUNT_SW_DUMMY)
            event->kind = EVENT_KIND_PERF;
        event->usage = 0;
    }
    counter_plan_make(&outside->plan, list, &perf_io, &trial, cells);
    counter_set_close(&trial, &perf_io);
    for (size_t i = 0; i < list->count; i++)
        if (list->events[i].kind == EVENT_KIND_USAGE)
            outside->plan.described[i].cause = CAUSE_UNSUPPORTED;
}

static int check_opened(const struct outside *outside, bool of_processes)
{
    const struct counter_plan *plan = &outside->plan;
    unsigned cause = CAUSE_NONE;

    VEC_EACH (target, &outside->targets) {
        if (target->set.count)
            return STATUS_OK;
        for (size_t i = 0; i < plan->cells && !cause; i++)
            cause = target->cells[i].cause;
    }
    for (size_t i = 0; i < plan->list->count && !cause; i++)
        cause = plan->described[i].cause;
    if (!cause)
        return STATUS_OK;
    text_warn("nothing can be counted from outside: %s",
              of_processes && cause == CAUSE_PRIVILEGE && plan->cells
                  ? "the process is another user's, or privileged; count it as root"
                  : cause_text(cause));
    return STATUS_FAILED;
}

int outside_open(struct outside *outside, struct event_list *list, const char *pids)
{
    make_plan(outside, list);
    if (!pids)
        open_cpus(outside);
    int status = pids ? open_processes(outside, pids) : STATUS_OK;
    if (status != STATUS_OK)
        return status;
    struct outside_target *machine = add_target(outside, 0, THREAD_MACHINE);
    counter_set_open_machine(&machine->set, &outside->plan, &perf_io, machine->cells);
    return check_opened(outside, pids != nullptr);
}

static void put_record(FILE *out, size_t type, const void *fixed, size_t fixed_size,
                       const void *tail, size_t tail_size)
{
    struct format_record record = {(uint8_t)type, .size = (uint32_t)(fixed_size + tail_size)};

    while (ftell(out) % FORMAT_ALIGN)
        fputc(RECORD_PAD, out);
    fwrite(&record, sizeof record, 1, out);
    fwrite(fixed, fixed_size, 1, out);
    fwrite(tail, 1, tail_size, out);
}

static void put_records(struct outside *outside, FILE *out)
{
    const struct counter_plan *plan = &outside->plan;
    char names[EVENT_NAME_MAX + 2 * EVENT_WORD_MAX];

    for (size_t i = 0; i < plan->list->count; i++) {
        const struct event *event = &plan->list->events[i];
        char *end = stpcpy(stpcpy(stpcpy(names, event->name) + 1, event->pmu) + 1, event->unit) + 1;
        put_record(out, RECORD_EVENT, &plan->described[i], sizeof plan->described[i], names,
                   (size_t)(end - names));
    }
    VEC_EACH (target, &outside->targets) {
        counter_set_read(&target->set, &perf_io, target->cells);
        put_record(out, RECORD_THREAD, &target->thread, sizeof target->thread, target->cells,
                   plan->cells * sizeof *target->cells);
    }
    while (ftell(out) % FORMAT_ALIGN)
        fputc(RECORD_PAD, out);
}

void outside_read(struct outside *outside, struct recording *recording)
{
    struct {
        struct format_header header;
        struct format_chunk chunk;
    } start = {{FORMAT_MAGIC, FORMAT_VERSION, sizeof start.header, .ending = ENDING_EXIT}, {0}};
    struct profile profile;
    char *data = nullptr;
    size_t size = 0;
    FILE *out = open_memstream(&data, &size);

    if (out) {
        fwrite(&start, sizeof start, 1, out);
        put_records(outside, out);
    }
    if (!out || fclose(out) != 0)
        err(STATUS_FAILED, "cannot keep the counts");
    start.header.used = size;
    start.chunk.size = (uint32_t)(size - sizeof start.header);
    start.chunk.used = (uint32_t)(size - sizeof start);
    start.chunk.check = FORMAT_CHUNK_CHECK ^ start.chunk.size;
    memcpy(data, &start, sizeof start);
    profile_adopt(&profile, "the counts", (uint8_t *)data, size);
    *recording = (struct recording){};
    VEC_PUSH(&recording->profiles, profile);
}

/* A process whose first thread has exited is a zombie too, but it has further threads. */
static bool has_ended(int pid)
{
    char path[64];
    char status[8192];

    snprintf(path, sizeof path, "/proc/%d/status", pid);
    return file_load(AT_FDCWD, path, status, sizeof status) < 0
               ? access(path, F_OK) != 0
               : strstr(status, "\nState:\tZ") && strstr(status, "\nThreads:\t1\n");
}

bool outside_ended(const struct outside *outside)
{
    VEC_EACH (pid, &outside->pids)
        if (!has_ended(*pid))
            return false;
    return outside->pids.count > 0;
}

void outside_close(struct outside *outside)
{
    VEC_EACH (target, &outside->targets) {
        counter_set_close(&target->set, &perf_io);
        free(target->cells);
    }
    free(outside->targets.at);
    free(outside->pids.at);
    *outside = (struct outside){};
}
