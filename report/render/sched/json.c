/* The schedule as JSON. What was not measured is null. */
#include "report/render/json_parts.h"
#include "report/render/sched/sched.h"

static json_t *number(uint64_t value)
{
    return json_integer((json_int_t)value);
}

static json_t *thread_of(const struct model *model, uint32_t index)
{
    const struct thread *thread = &model->threads.at[index];

    return json_pack("{sososs}", "pid", number(model->processes.at[thread->process].pid), "tid",
                     number(thread->tid), "name", thread->name);
}

static json_t *with_values(json_t *object, const struct schedule_row *row)
{
    for (unsigned column = 0; column < SCHEDULE_COLUMNS; column++)
        json_object_set_new(object, sched_columns[column].json,
                            schedule_knows(row, column) ? number(row->value[column]) : json_null());
    json_object_set_new(object, "partial", json_boolean(row->is_partial));
    return object;
}

static json_t *limit_of(const struct cpu_limit *limit)
{
    const struct format_throttling *first = &limit->first, *last = &limit->last;
    json_t *object = json_pack("{sssosososo}", "host", limit->host, "quota_ns", number(last->quota),
                               "period_ns", number(last->period), "from_ns", number(first->time),
                               "until_ns", number(last->time));
    const struct {
        const char *key;
        uint64_t value;
    } counts[] = {{"periods", last->periods - first->periods},
                  {"throttled_periods", last->throttled_periods - first->throttled_periods},
                  {"throttled_ns", last->throttled - first->throttled}};

    for (size_t i = 0; i < COUNT_OF(counts); i++)
        json_object_set_new(object, counts[i].key,
                            first->time < last->time ? number(counts[i].value) : json_null());
    return object;
}

static json_t *wait_of(const struct model *model, const struct long_wait *wait)
{
    json_t *object = thread_of(model, wait->span.thread), *stack = json_array();

    for (uint32_t node = wait->node; node; node = model->nodes.at[node].parent)
        json_array_append_new(
            stack, json_string(model->functions.at[model_leaf(model, node)->function].name));
    json_object_update_new(
        object,
        json_pack("{sososssoso}", "from_ns", number(wait->span.from), "length_ns",
                  number(wait->span.until - wait->span.from), "state", span_words[wait->span.kind],
                  "call", wait->node ? json_string(state_word(wait->state).text) : json_null(),
                  "stack", stack));
    return object;
}

/* A thread at a time, as the JSON of them all would take ten times the memory of the model. */
void sched_put_json(const struct page *page, const struct schedule *schedule)
{
    json_t *limits = schedule->limits.count || schedule->is_unlimited ? json_array() : json_null();
    json_t *waits = schedule->switched ? json_array() : json_null();
    const char *reason =
        schedule->switched < schedule->rows.count ? sched_why_no_switches(schedule) : nullptr;

    json_put_value(page->out, "{\"total\": ", with_values(json_object(), &schedule->total));
    fputs(",\n \"threads\": [", page->out);
    VEC_EACH (row, &schedule->rows)
        json_put_value(page->out, row == schedule->rows.at ? "\n  " : ",\n  ",
                       with_values(thread_of(page->model, row->thread), row));
    VEC_EACH (limit, &schedule->limits)
        json_array_append_new(limits, limit_of(limit));
    VEC_EACH (wait, &schedule->waits)
        json_array_append_new(waits, wait_of(page->model, wait));
    json_put_value(page->out, "],\n \"cpu_limits\": ", limits);
    json_put_value(page->out, ",\n \"longest_waits\": ", waits);
    json_put_value(page->out, ",\n \"lost_switches\": ", number(schedule->lost_switches));
    if (reason)
        json_put_value(page->out, ", \"no_switches_reason\": ", json_string(reason));
    fputs("}\n", page->out);
}
