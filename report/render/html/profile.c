/* One run as a page. Samples are summed into short slots of time, which bounds the page's size. */
#include <string.h>

#include "report/model/metrics.h"
#include "report/model/region_table.h"
#include "report/model/timeline.h"
#include "report/render/html/document.h"
#include "report/render/text_parts.h"

enum { MOST_SLOTS = 2000, SHORTEST_SLOT_NS = 1000, PEER_ROWS = 10 };

struct filling {
    struct document *document;
    uint32_t *calls; /* of each node */
    uint64_t origin, slot_ns;
    uint32_t slots; /* also the slot of the time that no sample covers */
};

static json_t *count_json(const struct counter *counter, struct count count)
{
    return count.counted ? json_real((double)count.value * counter->scale)
                         : json_string(count_reason(counter, &count));
}

static json_t *counters_json(const struct model *model)
{
    json_t *list = json_array();
    char label[COUNT_LABEL_SIZE];

    VEC_EACH (counter, &model->counters) {
        struct count total = count_total(model, counter);
        json_array_append_new(
            list, json_pack("{s:o, s:o, s:o, s:I, s:f}", "name",
                            document_text(count_label(counter, &total, label)), "unit",
                            document_text(counter->flags & EVENT_TIME ? "ns" : counter->unit),
                            "total", count_json(counter, total), "missing",
                            (json_int_t)total.missing, "running", count_running_share(&total)));
    }
    return list;
}

static json_t *threads_json(const struct model *model)
{
    json_t *list = json_array();
    bool *counted = memory_zeroed(model->counters.count, sizeof *counted);

    for (size_t i = 0; i < model->counters.count; i++)
        counted[i] = count_total(model, &model->counters.at[i]).counted;
    VEC_EACH (thread, &model->threads) {
        const struct process *process = &model->processes.at[thread->process];
        json_t *counts = json_array();
        char *name = peer_with_rank(&process->peer, thread->name);
        for (size_t i = 0; i < model->counters.count; i++) {
            const struct counter *counter = &model->counters.at[i];
            json_array_append_new(
                counts, counted[i] ? count_json(counter, count_thread(model, counter, thread))
                                   : json_null());
        }
        json_array_append_new(
            list, json_pack("{s:o, s:o, s:I, s:I, s:o}", "name", document_text(name), "command",
                            document_text(process->command), "pid", (json_int_t)process->pid, "tid",
                            (json_int_t)thread->tid, "counts", counts));
        free(name);
    }
    free(counted);
    return list;
}

static json_t *region_json(const struct model *model, const struct region_row *row)
{
    char *path = region_path(&model->regions, row->region);
    json_t *name = document_text(path), *counts = json_array();

    free(path);
    VEC_EACH (counter, &model->counters)
        json_array_append_new(counts,
                              region_has_counter(counter)
                                  ? count_json(counter, row->counts[counter - model->counters.at])
                                  : json_null());
    return json_pack("{s:o, s:b, s:f, s:f, s:f, s:f, s:o}", "path", name, "open", row->open != 0,
                     "calls", (double)row->calls, "elapsed", (double)row->elapsed, "self",
                     (double)row->self, "samples", (double)row->samples, "counts", counts);
}

static json_t *regions_json(const struct model *model)
{
    json_t *list = json_array();
    struct region_table table;

    region_table_build(&table, model, false);
    VEC_EACH (row, &table.rows)
        json_array_append_new(list, region_json(model, row));
    region_table_free(&table);
    return list;
}

static json_t *events_json(const struct model *model)
{
    json_t *list = json_array();

    VEC_EACH (event, &model->events)
        json_array_append_new(list, json_pack("{s:o, s:s, s:f}", "name", document_text(event->name),
                                              "unit", event->flags & EVENT_TIME ? "ns" : "",
                                              "whole", (double)(event->weight + event->gap)));
    return list;
}

static json_t *figures_json(const struct model *model)
{
    const struct coverage *coverage = &model->coverage;
    json_t *list = json_pack("[[ss][ss][ss]]", "elapsed", figure_time(model->elapsed).text,
                             "CPU time", figure_time(coverage->used_ns).text, "samples",
                             figure_number(coverage->samples).text);
    struct metrics metrics;

    metrics_of_run(&metrics, model);
    VEC_EACH (value, &metrics) {
        char *label = memory_printf("%.*s", SPAN_ALL(value->metric.label));
        json_array_append_new(
            list, json_pack("[oo]", document_text(label), json_sprintf("%.2f", value->value)));
        free(label);
    }
    metrics_close(&metrics);
    return list;
}

/* The page says what the text report says, in the same words. */
static json_t *words_of(const struct model *model, void (*put)(const struct page *page))
{
    char *text = nullptr;
    size_t size;
    FILE *memory = open_memstream(&text, &size);

    if (memory) {
        put(&(struct page){memory, model, &(struct render_options){.limit = 0}});
        fclose(memory);
    }

    json_t *lines = json_array();
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
        if (*line)
            json_array_append_new(lines, document_text(line));
    free(text);
    return lines;
}

static void put_peers(const struct page *page)
{
    const struct page brief = {page->out, page->model,
                               &(struct render_options){.limit = PEER_ROWS}};

    page_hosts(&brief);
    page_jobs(&brief);
}

/* A slot lasts 1, 2 or 5 times a power of ten, so that selections have round ends. */
static void divide_time(struct filling *filling, const struct model *model)
{
    const struct filter *filter = &model->filter;
    uint64_t end = filter->until && filter->until < model->span ? filter->until : model->span;
    uint64_t length = end > filter->from ? end - filter->from : 0;

    filling->origin = filter->from;
    filling->slot_ns = SHORTEST_SLOT_NS;
    for (unsigned step = 0; length / filling->slot_ns >= MOST_SLOTS; step++)
        filling->slot_ns = step % 3 == 1 ? filling->slot_ns / 2 * 5 : filling->slot_ns * 2;
    filling->slots = (uint32_t)(length / filling->slot_ns) + 1;
}

static void add_tally(const struct filling *filling, struct tally tally, uint32_t slot)
{
    tally.node = filling->calls[tally.node];
    document_add_weight(filling->document, &tally, slot);
}

static void add_sample(void *context, const struct tally *sample, uint64_t time)
{
    const struct filling *filling = context;
    uint64_t slot = (time - filling->origin) / filling->slot_ns;

    add_tally(filling, *sample, slot < filling->slots ? (uint32_t)slot : filling->slots - 1);
}

int render_html(FILE *out, const struct model *model, const struct render_options *)
{
    struct document document;
    struct call_tree tree;
    struct filling filling = {.document = &document};

    divide_time(&filling, model);
    document_open(&document, model_title(model));
    json_object_update_new(
        document.facts, json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:{s:f, s:f, s:I}}", "head",
                                  words_of(model, page_head), "foot", words_of(model, page_foot),
                                  "figures", figures_json(model), "events", events_json(model),
                                  "counters", counters_json(model), "threads", threads_json(model),
                                  "time", "origin", (double)filling.origin, "slot",
                                  (double)filling.slot_ns, "slots", (json_int_t)filling.slots));
    json_object_set_new(document.facts, "peers", words_of(model, put_peers));
    json_object_set_new(document.facts, "regions", regions_json(model));
    VEC_EACH (function, &model->functions)
        document_add_function(&document, function, &model->modules.at[function->module]);
    calls_build(&tree, model, 0, true);
    document_add_calls(&document, &tree, model, model->events.count);
    filling.calls = tree.of_node;
    tree.of_node = nullptr;
    calls_free(&tree);
    timeline_visit(model, &(struct timeline_visitor){.sample = add_sample, .context = &filling});
    VEC_EACH (tally, &model->tallies)
        if (!tally->samples)
            add_tally(&filling, *tally, filling.slots);
    VEC_EACH (gap, &model->gaps)
        add_tally(&filling, *gap, filling.slots);
    free(filling.calls);
    document_write(&document, out);
    return 0;
}
