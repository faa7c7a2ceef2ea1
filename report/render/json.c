/* The run as JSON, written as it goes: a tree of a million threads would not fit in memory. */
#include <inttypes.h>
#include <jansson.h>

#include "config/cause.h"
#include "report/model/table.h"
#include "report/render/json_parts.h"
#include "report/render/json_peers.h"
#include "report/render/render.h"
#include "report/render/wall.h"
#include "report/util/text.h"

static const char *truth(bool value)
{
    return value ? "true" : "false";
}

static bool needs_no_escape(const char *text)
{
    while (*text >= ' ' && *text <= '~' && *text != '"' && *text != '\\')
        text++;
    return !*text;
}

void json_put_value(FILE *out, const char *before, json_t *value)
{
    fputs(before, out);
    json_dumpf(value ? value : json_null(), out, JSON_ENCODE_ANY);
    json_decref(value);
}

/* jansson takes several times as long, which tells in a report of many threads. */
void json_put_string(FILE *out, const char *before, const char *text)
{
    if (!text || !needs_no_escape(text)) {
        json_put_value(out, before, json_string(text));
        return;
    }
    fputs(before, out);
    fputc('"', out);
    fputs(text, out);
    fputc('"', out);
}

void json_put_number(FILE *out, const char *key, uint64_t number)
{
    json_put_string(out, ", ", key);
    fputs(": ", out);
    text_put_number(out, number, 0, ' ');
}

static void put_list(FILE *out, const char *before, const struct text_list *list)
{
    fprintf(out, "%s[", before);
    VEC_EACH (line, list)
        json_put_string(out, line == list->at ? "" : ", ", *line);
    fputc(']', out);
}

void json_put_count(FILE *out, const char *before, const struct counter *counter,
                    const struct count *count)
{
    char label[COUNT_LABEL_SIZE];

    /* The key is the name that was asked for, whether or not the event was narrowed. */
    json_put_string(out, before, count_label(counter, &(struct count){}, label));
    fputs(": {\"value\": ", out);
    if (!count->counted)
        fputs("null", out);
    else if (counter->scale != 1)
        fprintf(out, "%.15g", (double)count->value * counter->scale);
    else
        text_put_number(out, count->value, 0, ' ');
    if (!count->counted || count->missing)
        json_put_string(out, ", \"reason\": ", count_reason(counter, count));
    if (count->counted && count->missing)
        json_put_number(out, "threads_missing", count->missing);
    if (count->counted && (*counter->unit || counter->flags & EVENT_TIME))
        json_put_string(out, ", \"unit\": ", counter->flags & EVENT_TIME ? "ns" : counter->unit);
    if (count->running < count->enabled)
        fprintf(out, ", \"running_share\": %.6f", count_running_share(count));
    if (count->narrowed)
        fputs(", \"user_only\": true", out);
    if (counter->flags & EVENT_MACHINE)
        fputs(", \"machine_wide\": true", out);
    fputc('}', out);
}

/* Of a thread, else of a process, else of the run. */
static void put_counters(FILE *out, const struct model *model, const struct process *process,
                         const struct thread *thread)
{
    const char *before = "";

    fputs("\"counters\": {", out);
    VEC_EACH (counter, &model->counters) {
        if (process && counter->flags & EVENT_MACHINE)
            continue;
        struct count count = thread    ? count_thread(model, counter, thread)
                             : process ? count_process(model, counter, process)
                                       : count_total(model, counter);
        json_put_count(out, before, counter, &count);
        before = ", ";
    }
    fputc('}', out);
}

static void put_thread(FILE *out, const struct model *model, const struct thread *thread)
{
    fprintf(out, "\n    {\"tid\": %" PRIu32, thread->tid);
    json_put_string(out, ", \"name\": ", thread->name);
    json_put_number(out, "cpu_ns", thread->usage.value[USAGE_CPU_NS]);
    json_put_number(out, "sampled_ns", thread->sampled_ns);
    json_put_number(out, "samples", thread->samples);
    json_put_string(out, ", \"source\": ", model_source_text(thread->source));
    if (thread->cause)
        json_put_string(out, ", \"source_reason\": ", cause_text(thread->cause));
    fputs(", ", out);
    put_counters(out, model, &model->processes.at[thread->process], thread);
    fputc('}', out);
}

static void put_process(FILE *out, const struct model *model, const struct process *process)
{
    const struct thread *threads = model->threads.at;
    size_t end = process->first_thread + process->thread_count;
    uint64_t cpu = 0;
    const char *before = "";

    for (size_t i = process->first_thread; i < end; i++)
        cpu += threads[i].usage.value[USAGE_CPU_NS];
    fprintf(out, "\n  {\"pid\": %" PRIu32, process->pid);
    json_put_number(out, "parent_pid", process->parent_pid);
    json_put_string(out, ", \"command\": ", process->command);
    json_put_string(out, ", \"host\": ", process->host);
    json_put_peer(out, &process->peer);
    fprintf(out, ", \"complete\": %s, \"running\": %s", truth(process->ending != ENDING_NONE),
            truth(process->running));
    json_put_string(out, ", \"source\": ", model_source_text(process->source));
    json_put_number(out, "start_ns", process->started);
    json_put_number(out, "end_ns", process->ended);
    json_put_number(out, "cpu_ns", cpu);
    fputs(", ", out);
    put_counters(out, model, process, nullptr);
    fputs(",\n   \"threads\": [", out);
    for (size_t i = process->first_thread; i < end; i++) {
        if (threads[i].kind != THREAD_KIND_REAL)
            continue;
        fputs(before, out);
        put_thread(out, model, &threads[i]);
        before = ",";
    }
    fputs("]}", out);
}

static void put_weight(FILE *out, const struct sampled_event *event, const struct weight *weight)
{
    fprintf(out, "\"self\": %" PRIu64, model_folded_weight(event, weight->self));
    json_put_number(out, "total", model_folded_weight(event, weight->total));
    json_put_number(out, "samples", weight->samples);
}

static void put_function(FILE *out, const struct model *model, const struct row *row)
{
    const struct function *function = table_function(model, row);
    uint32_t main = model_main_event(model) == NO_INDEX ? 0 : model_main_event(model);

    json_put_string(out, "\n  {\"name\": ", function->name);
    json_put_string(out, ", \"module\": ", model->modules.at[function->module].name);
    fputs(", ", out);
    put_weight(out, &model->events.at[main], &row->weights[main]);
    if (function->inlined)
        fputs(", \"inlined\": true", out);
    if (function->kind == FUNCTION_GAP)
        fputs(", \"sampled\": false", out);
    for (size_t i = 0; model->events.count > 1 && i < model->events.count; i++) {
        json_put_string(out, i ? ", " : ", \"events\": {", model->events.at[i].name);
        fputs(": {", out);
        put_weight(out, &model->events.at[i], &row->weights[i]);
        fputs(i + 1 < model->events.count ? "}" : "}}", out);
    }
    fputc('}', out);
}

static void put_functions(FILE *out, const struct model *model, enum columns columns)
{
    struct table table;

    table_build(&table, model, KEY_DSO | KEY_SYM);
    table_sort(&table, model, columns == COLUMNS_CHILDREN);
    fputs(",\n \"functions\": [", out);
    VEC_EACH (row, &table.rows) {
        fputs(row == table.rows.at ? "" : ",", out);
        put_function(out, model, row);
    }
    fputc(']', out);
    table_free(&table);
}

static void put_events(FILE *out, const struct model *model)
{
    fputs(",\n \"events\": [", out);
    VEC_EACH (event, &model->events) {
        json_put_string(out,
                        event == model->events.at ? "{\"name\": " : ", {\"name\": ", event->name);
        json_put_string(out, ", \"unit\": ", event->flags & EVENT_TIME ? "us" : "count");
        json_put_number(out, "samples", event->samples);
        json_put_number(out, "weight", model_folded_weight(event, event->weight));
        if (event->flags & EVENT_NARROWED)
            fputs(", \"user_only\": true", out);
        if (event->cause)
            json_put_string(out, ", \"reason\": ", cause_text(event->cause));
        fputc('}', out);
    }
    fputc(']', out);
}

void json_put_metrics(FILE *out, const struct metrics *metrics)
{
    json_t *object = json_object();

    VEC_EACH (value, metrics) {
        struct span names = value->metric.names, name = span_cut(&names, "|");
        json_object_setn_new(object, name.at, name.size, json_real(value->value));
    }
    fputs(",\n \"metrics\": ", out);
    json_dumpf(object, out, JSON_REAL_PRECISION(9));
    json_decref(object);
}

static void put_metrics(FILE *out, const struct model *model)
{
    struct metrics metrics;

    metrics_of_run(&metrics, model);
    json_put_metrics(out, &metrics);
    metrics_close(&metrics);
}

static void put_reasons(FILE *out, const char *key, const uint64_t *counts, unsigned size,
                        const char *(*text)(unsigned))
{
    const char *before = "{\"reason\": ";

    fprintf(out, ", \"%s\": [", key);
    for (unsigned i = 0; i < size; i++) {
        if (!counts[i])
            continue;
        json_put_string(out, before, text(i));
        json_put_number(out, "count", counts[i]);
        fputc('}', out);
        before = ", {\"reason\": ";
    }
    fputc(']', out);
}

static void put_coverage(FILE *out, const struct model *model)
{
    const struct coverage *coverage = &model->coverage;

    fprintf(out, ",\n \"coverage\": {\"cpu_ns\": %" PRIu64, coverage->used_ns);
    json_put_number(out, "sampled_ns", coverage->sampled_ns);
    json_put_number(out, "samples", coverage->samples);
    json_put_number(out, "cut_stacks", coverage->cut_samples);
    put_reasons(out, "cuts", coverage->cuts, MODEL_CUTS, model_cut_text);
    put_reasons(out, "drops", coverage->drops, DROP_SLOTS, drop_text);
    put_list(out, ", \"problems\": ", &model->problems);
    fputc('}', out);
}

int render_json(FILE *out, const struct model *model, const struct render_options *options)
{
    const char *before = "";

    put_list(out, "{\"runs\": ", &model->runs);
    json_put_number(out, "elapsed_ns", model->elapsed);
    put_list(out, ", \"notes\": ", &model->notes);
    put_coverage(out, model);
    put_events(out, model);
    fputs(",\n ", out);
    put_counters(out, model, nullptr, nullptr);
    put_metrics(out, model);
    fputs(",\n \"processes\": [", out);
    VEC_EACH (process, &model->processes) {
        if (process->stand_in)
            continue;
        fputs(before, out);
        put_process(out, model, process);
        before = ",";
    }
    fputc(']', out);
    json_put_regions(out, model);
    put_functions(out, model, options->columns);
    json_put_wall(out, model);
    json_put_jobs(out, model, options->columns);
    fputs("}\n", out);
    return 0;
}
