#include "runtime/sigsafe/sched/sched.h"

#include <string.h>

#include "runtime/sigsafe/kernel/apart.h"
#include "runtime/sigsafe/kernel/clock.h"
#include "runtime/sigsafe/sched/switches.h"
#include "runtime/sigsafe/sched/throttling.h"
#include "runtime/sigsafe/sched/wall.h"
#include "runtime/sigsafe/store/store.h"
#include "runtime/sigsafe/text.h"

/* A reading costs some 50 microseconds. */
constexpr uint64_t WORTH_READING = 100 * NS_PER_MS;
constexpr uint64_t WORTH_READING_FOR_WALL = NS_PER_MS;
constexpr uint64_t FOLLOW_INTERVAL = NS_PER_SECOND;

/* The counts run on across an exec. After fewer switches than this, they hold only the launch. */
enum { FEW_SWITCHES = 8 };

struct request {
    const struct task *task;
    struct sched_reading reading;
};

static void read_files(void *argument)
{
    struct request *request = argument;
    struct sched_reading *reading = &request->reading;
    char text[512];
    if (task_read_times(request->task, nullptr, &reading->times))
        reading->flags |= SCHED_HAS_DELAY;
    reading->time = clock_monotonic();
    const char *line = task_read(request->task, TASK_SCHED, nullptr, text, sizeof text)
                           ? strstr(text, "\nse.nr_migrations")
                           : nullptr;
    if (line) {
        reading->migrations = text_number_after(line, ":");
        reading->flags |= SCHED_HAS_MIGRATIONS;
    }
}

static struct sched_reading read_now(const struct thread *thread)
{
    struct request request = {.task = &thread->sched.task};
    apart_run(read_files, &request);
    return request.reading;
}

struct format_sched *sched_record(struct thread *thread)
{
    struct sched_state *state = &thread->sched;
    if (state->record && state->epoch == store_epoch())
        return state->record;
    struct format_sched fresh = {.flags = state->switches.control ? SCHED_HAS_SWITCHES : 0,
                                 .no_switches = state->no_switches};
    struct piece piece = {&fresh, sizeof fresh};
    state->epoch = store_epoch();
    state->record =
        thread->is_stored ? stream_add_record(&thread->stream, RECORD_SCHED, &piece, 1) : nullptr;
    return state->record;
}

static void count(struct thread *thread, const struct sched_reading *reading)
{
    struct sched_state *state = &thread->sched;
    const struct sched_reading *counted = &state->counted;
    if (reading->time < counted->time)
        return;
    struct format_sched *record =
        reading->flags && !plan.paused && !state->missed_pause ? sched_record(thread) : nullptr;
    if (record) {
        record->covered += reading->time - counted->time;
        record->delay += minus_or_zero(reading->times.delay, counted->times.delay);
        record->migrations += minus_or_zero(reading->migrations, counted->migrations);
        record->flags |= reading->flags;
    }
    state->missed_pause = !reading->flags;
    state->counted = *reading;
}

static bool is_watched(void)
{
    return plan.records_switches || plan.has_wall;
}

void sched_begin_process(void)
{
    throttling_begin();
    wall_begin();
}

void sched_begin(struct thread *thread)
{
    bool is_new = thread->start.call.function;
    struct sched_state *state = &thread->sched;
    const uint64_t *before = thread->before.value;
    *state = (struct sched_state){.counted.time =
                                      store_header->start_monotonic + thread->record->started};
    task_begin(&state->task, thread->tid, is_watched());
    if (plan.records_switches) {
        switches_open(thread);
        sched_record(thread);
    }
    if (!is_new &&
        (is_watched() ||
         before[USAGE_VOLUNTARY_SWITCHES] + before[USAGE_FORCED_SWITCHES] > FEW_SWITCHES))
        state->counted = read_now(thread);
    if (!is_new && plan.records_switches)
        throttling_store(thread, state->counted.time, true);
    if (plan.has_wall)
        wall_open(thread, is_new);
}

void sched_end(struct thread *thread)
{
    if (plan.has_wall)
        wall_close(thread);
    switches_close(thread);
    task_release(&thread->sched.task);
}

void sched_follow(struct thread *thread, uint64_t time)
{
    uint64_t now = store_header->start_monotonic + time;
    switches_drain(thread);
    if (now >= thread->sched.counted.time + FOLLOW_INTERVAL) {
        struct sched_reading reading = read_now(thread);
        count(thread, &reading);
    }
    throttling_store(thread, now, false);
}

static bool is_due(const struct thread *thread, bool final)
{
    uint64_t wait = plan.has_wall ? WORTH_READING_FOR_WALL : WORTH_READING;
    return plan.records_switches || (final && thread->sched.record) ||
           clock_monotonic() >= thread->sched.counted.time + wait;
}

void sched_read_other(struct thread *thread, bool final)
{
    thread->sched.offered = is_due(thread, final) ? read_now(thread) : (struct sched_reading){};
}

void sched_update(struct thread *thread, bool final)
{
    struct sched_reading reading = thread->sched.offered;
    if (thread == this_thread)
        reading = is_due(thread, final) ? read_now(thread) : (struct sched_reading){};
    if (reading.time)
        count(thread, &reading);
    else
        thread->sched.missed_pause |= plan.paused;
    switches_drain(thread);
    if (thread == this_thread && final && plan.ended)
        throttling_store(thread, clock_monotonic(), true);
    if (plan.has_wall)
        wall_settle(thread, &reading, final);
}
