#include "report/model/count.h"

#include <stdio.h>

#include "config/cause.h"
#include "report/model/store.h"

static bool is_duration(const struct format_event *event)
{
    return event->cell == EVENT_NO_CELL && !event->usage && !event->cause &&
           !(event->flags & EVENT_MACHINE);
}

static const struct counted_event *first_event(const struct model *model,
                                               const struct counter *counter, uint32_t process)
{
    VEC_EACH (event, &model->processes.at[process].store->counted)
        if (event->name == counter->name && (!counter->pmu || counter->pmu == event->pmu))
            return event;
    return nullptr;
}

static uint64_t scale_up(uint64_t value, uint64_t enabled, uint64_t running)
{
    if (!running || running >= enabled)
        return value;
    return (uint64_t)((unsigned __int128)value * enabled / running);
}

/* Returns why the thread has no value for one part of an event, or CAUSE_NONE. */
static uint32_t cell_cause(const struct thread *thread, const struct format_event *event)
{
    if (event->cell < thread->cell_count)
        return thread->cells[event->cell].cause;
    return event->cause ? event->cause : CAUSE_UNREADABLE;
}

/* A thread is on one core PMU at a time, so those parts share its time between them and are scaled
 * together. Machine-wide parts each have all of the time. */
static struct count from_cells(const struct model *model, const struct counter *counter,
                               const struct thread *thread)
{
    bool machine = counter->flags & EVENT_MACHINE;
    struct count count = {};

    VEC_EACH (event, &model->processes.at[thread->process].store->counted) {
        bool wanted = !counter->pmu || counter->pmu == event->pmu;
        if (event->name != counter->name || (machine && !wanted))
            continue;

        uint32_t cause = cell_cause(thread, &event->fixed);
        if (cause && wanted)
            count.cause = cause;
        if (cause)
            continue;

        const struct format_cell *cell = &thread->cells[event->fixed.cell];
        count.running += cell->running;
        if (machine)
            count.enabled += cell->enabled;
        else if (cell->enabled > count.enabled)
            count.enabled = cell->enabled;
        if (!wanted)
            continue;
        count.counted = true;
        count.narrowed |= cell->flags & CELL_NARROWED || event->fixed.flags & EVENT_NARROWED;
        count.value += machine ? scale_up(cell->value, cell->enabled, cell->running) : cell->value;
    }
    if (!count.counted || (machine && count.cause))
        return (struct count){.cause = count.cause};
    if (!count.running && (count.enabled || !(thread->flags & THREAD_FINAL)))
        return (struct count){.cause = count.enabled ? CAUSE_PMU_BUSY : CAUSE_UNREADABLE};
    if (!machine)
        count.value = scale_up(count.value, count.enabled, count.running);
    return count;
}

static struct count from_usage(const struct thread *thread, uint32_t fields)
{
    struct count count = {.counted = true};

    for (unsigned field = 0; field < USAGE_FIELDS; field++)
        if (fields & USAGE_BIT(field))
            count.value += thread->usage.value[field];
    return count;
}

/* An out-of-date usage is no count for its thread. It still belongs in a sum, which has the rest
 * of it among the unseen threads. */
static struct count read_thread(const struct model *model, const struct counter *counter,
                                const struct thread *thread, bool for_sum)
{
    const struct counted_event *event = first_event(model, counter, thread->process);
    bool machine = thread->kind == THREAD_KIND_MACHINE;

    if (!event || machine != ((counter->flags & EVENT_MACHINE) != 0))
        return (struct count){.cause = CAUSE_SETTING};
    if (is_duration(&event->fixed))
        return (struct count){.counted = true, .value = thread->ended - thread->started};

    struct count count = from_cells(model, counter, thread);
    uint32_t fields = event->fixed.usage;
    if (count.counted || !fields)
        return count;
    if (thread->flags & THREAD_CPU_ONLY && fields != USAGE_BIT(USAGE_CPU_NS) && !for_sum)
        return (struct count){.cause = CAUSE_UNREADABLE};
    return from_usage(thread, fields);
}

struct count count_thread(const struct model *model, const struct counter *counter,
                          const struct thread *thread)
{
    return read_thread(model, counter, thread, false);
}

void count_add_thread(struct count *sum, const struct model *model, const struct counter *counter,
                      const struct thread *thread)
{
    const struct counted_event *event = first_event(model, counter, thread->process);
    bool machine = counter->flags & EVENT_MACHINE;

    if (event && machine && !sum->counted && !sum->cause)
        sum->cause = event->fixed.cause;
    if (machine != (thread->kind == THREAD_KIND_MACHINE))
        return;

    struct count count = read_thread(model, counter, thread, true);
    if (!count.counted) {
        bool matters = thread->kind != THREAD_KIND_UNSEEN && thread->kind != THREAD_KIND_ORPHAN;
        sum->missing += matters;
        sum->cause = sum->cause || !matters ? sum->cause : count.cause;
        return;
    }
    sum->counted = true;
    sum->narrowed |= count.narrowed;
    sum->enabled += count.enabled;
    sum->running += count.running;
    /* Threads live side by side, so their durations do not add. */
    if (event && is_duration(&event->fixed))
        sum->value = count.value > sum->value ? count.value : sum->value;
    else
        sum->value += count.value;
}

void count_add_part(struct count *sum, const struct model *model, const struct counter *counter,
                    const struct thread *part, bool has_usage)
{
    struct count by_perf = has_usage ? (struct count){} : from_cells(model, counter, part);
    const struct counted_event *event = first_event(model, counter, part->process);

    if (has_usage || by_perf.counted || !event || !event->fixed.usage) {
        count_add_thread(sum, model, counter, part);
        return;
    }
    sum->missing++;
    if (!sum->cause)
        sum->cause = event->fixed.cell == EVENT_NO_CELL ? CAUSE_SECCOMP : by_perf.cause;
}

static struct count sum_threads(const struct model *model, const struct counter *counter,
                                size_t first, size_t count, uint64_t duration)
{
    struct count sum = {};

    for (size_t i = first; i < first + count; i++)
        count_add_thread(&sum, model, counter, &model->threads.at[i]);

    const struct counted_event *event =
        count ? first_event(model, counter, model->threads.at[first].process) : nullptr;
    if (event && is_duration(&event->fixed))
        sum.value = duration;
    return sum;
}

struct count count_process(const struct model *model, const struct counter *counter,
                           const struct process *process)
{
    return sum_threads(model, counter, process->first_thread, process->thread_count,
                       process->ended - process->started - process->paused);
}

struct count count_total(const struct model *model, const struct counter *counter)
{
    return sum_threads(model, counter, 0, model->threads.count, model->elapsed);
}

double count_running_share(const struct count *count)
{
    return count->running < count->enabled ? (double)count->running / (double)count->enabled : 1;
}

const char *count_reason(const struct counter *counter, const struct count *count)
{
    if (counter->flags & EVENT_MACHINE && (!count->cause || count->cause == CAUSE_SETTING))
        return "it counts the whole machine, so only the run has a value";
    return cause_text(count->cause);
}

const char *count_label(const struct counter *counter, const struct count *count,
                        char text[COUNT_LABEL_SIZE])
{
    if (counter->pmu)
        snprintf(text, COUNT_LABEL_SIZE, "%s/%s/%s", counter->pmu, counter->name,
                 count->narrowed ? "u" : "");
    else if (count->narrowed || strlen(counter->name) >= COUNT_LABEL_SIZE)
        snprintf(text, COUNT_LABEL_SIZE, "%s%s", counter->name, count->narrowed ? ":u" : "");
    else
        memcpy(text, counter->name, strlen(counter->name) + 1);
    return text;
}
