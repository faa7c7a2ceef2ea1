/* The "regions" member of the JSON report. */
#include <inttypes.h>

#include "report/model/region_table.h"
#include "report/render/json_parts.h"

static void put_totals(FILE *out, const struct model *model, const struct region_row *row)
{
    uint32_t event = model_main_event(model);
    const char *before = "";

    json_put_number(out, "calls", row->calls);
    json_put_number(out, "elapsed_ns", row->elapsed);
    json_put_number(out, "self_ns", row->self);
    json_put_number(out, "samples", row->samples);
    json_put_number(out, "weight",
                    event == NO_INDEX ? 0
                                      : model_folded_weight(&model->events.at[event], row->weight));
    fprintf(out, ", \"open\": %s, \"counters\": {", row->open ? "true" : "false");
    VEC_EACH (counter, &model->counters) {
        if (region_has_counter(counter)) {
            json_put_count(out, before, counter, &row->counts[counter - model->counters.at]);
            before = ", ";
        }
    }
    fputc('}', out);
}

static void put_thread(FILE *out, const struct model *model, const struct region_row *row)
{
    const struct thread *thread = &model->threads.at[row->thread];

    fprintf(out, "\n    {\"pid\": %" PRIu32, model->processes.at[thread->process].pid);
    json_put_number(out, "tid", thread->tid);
    json_put_string(out, ", \"name\": ", thread->name);
    put_totals(out, model, row);
    fputc('}', out);
}

/* Leaves the object open. */
static void put_region(FILE *out, const struct model *model, const struct region_row *row)
{
    const struct region *region = &model->regions.list.at[row->region];
    char *path = region_path(&model->regions, row->region);
    struct metrics metrics;

    json_put_string(out, "\n  {\"name\": ", region->name);
    json_put_string(out, ", \"path\": ", path);
    json_put_number(out, "depth", region->depth);
    put_totals(out, model, row);
    metrics_open(&metrics, model, row->counts, row->elapsed);
    json_put_metrics(out, &metrics);
    metrics_close(&metrics);
    free(path);
}

void json_put_regions(FILE *out, const struct model *model)
{
    struct region_table run, threads;

    region_table_build(&run, model, false);
    region_table_build(&threads, model, true);

    /* Lists of each region's rows in threads, as 1 + their places. */
    size_t *first = memory_zeroed(model->regions.list.count, sizeof *first);
    size_t *next = memory_zeroed(threads.rows.count, sizeof *next);
    for (size_t i = threads.rows.count; i > 0; i--) {
        next[i - 1] = first[threads.rows.at[i - 1].region];
        first[threads.rows.at[i - 1].region] = i;
    }
    fputs(",\n \"regions\": [", out);
    VEC_EACH (row, &run.rows) {
        fputs(row == run.rows.at ? "" : ",", out);
        put_region(out, model, row);
        fputs(",\n   \"threads\": [", out);
        for (size_t i = first[row->region]; i && threads.rows.at; i = next[i - 1]) {
            put_thread(out, model, &threads.rows.at[i - 1]);
            fputs(next[i - 1] ? "," : "", out);
        }
        fputs("]}", out);
    }
    fputc(']', out);
    free(first);
    free(next);
    region_table_free(&run);
    region_table_free(&threads);
}
