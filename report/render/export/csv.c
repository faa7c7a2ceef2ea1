/* One table for a spreadsheet: the rows of the text report, or with --threads the counters,
 * or the regions. */
#include <string.h>

#include "report/model/region_table.h"
#include "report/model/table.h"
#include "report/render/figure.h"
#include "report/render/render.h"
#include "report/util/text.h"

struct sheet {
    FILE *out;
    const struct model *model;
    bool begun; /* the line has a cell */
};

static FILE *next_cell(struct sheet *sheet)
{
    if (sheet->begun)
        fputc(',', sheet->out);
    sheet->begun = true;
    return sheet->out;
}

static void end_line(struct sheet *sheet)
{
    fputc('\n', sheet->out);
    sheet->begun = false;
}

/* Quotes do not stop a spreadsheet from running a formula; a leading apostrophe does. */
static void put_text(struct sheet *sheet, const char *text, const char *ending)
{
    char *plain = text_plain(text, "");
    char first = plain[strspn(plain, " ")];
    bool formula = first && strchr("=+-@", first);
    const char *quote = formula || strpbrk(plain, ",;\"") ? "\"" : "";
    FILE *out = next_cell(sheet);

    if (*quote)
        fputs(formula ? "\"'" : quote, out);
    for (const char *c = plain; *c; c++) {
        if (*c == '"')
            fputc_unlocked('"', out);
        fputc_unlocked(*c, out);
    }
    fputs(ending, out);
    fputs(quote, out);
    free(plain);
}

static void put_number(struct sheet *sheet, uint64_t number)
{
    text_put_number(next_cell(sheet), number, 0, ' ');
}

static void put_heading(struct sheet *sheet, const unsigned *keys)
{
    /* In the order of the KEY_* bits. */
    static const char *const names[SORT_KEYS_MAX] = {"thread",   "pid",       "tid",   "module",
                                                     "function", "file,line", "rank",  "job",
                                                     "host",     "labels",    "region"};

    for (; *keys; keys++)
        fputs(names[__builtin_ctz(*keys)], next_cell(sheet));
    VEC_EACH (event, &sheet->model->events) {
        bool time = event->flags & EVENT_TIME;
        if (!event->weight && !event->gap)
            continue;
        put_text(sheet, event->name, time ? " self us" : " self");
        put_text(sheet, event->name, " self %");
        put_text(sheet, event->name, time ? " total us" : " total");
        put_text(sheet, event->name, " total %");
        put_text(sheet, event->name, " samples");
    }
    end_line(sheet);
}

static void put_peer(struct sheet *sheet, const struct process *process, unsigned key)
{
    char *text = peer_key_text(process, key, "");

    put_text(sheet, text, "");
    free(text);
}

static void put_region(struct sheet *sheet, uint32_t region)
{
    char *path = region_path(&sheet->model->regions, region);

    put_text(sheet, path, "");
    free(path);
}

static void put_key(struct sheet *sheet, const struct row *row, unsigned key)
{
    const struct model *model = sheet->model;
    const struct thread *thread = &model->threads.at[row->thread];
    const struct function *function = table_function(model, row);
    const struct frame *frame = &model->frames.at[row->frame];
    const char *module = model->modules.at[function->module].name;

    if (key & KEYS_OF_PEER)
        put_peer(sheet, &model->processes.at[thread->process], key);
    else if (key == KEY_REGION)
        put_region(sheet, row->region);
    else if (key == KEY_COMM)
        put_text(sheet, thread->name, "");
    else if (key == KEY_PID || key == KEY_TID)
        put_number(sheet, key == KEY_TID ? thread->tid : model->processes.at[thread->process].pid);
    else if (key == KEY_DSO)
        put_text(sheet, *module ? module : function->name, "");
    else if (key == KEY_SYM)
        put_text(sheet, function->name, function->inlined ? " (inlined)" : "");
    else
        put_text(sheet, frame->file ? frame->file : function->name, "");
    if (key == KEY_SRCLINE && frame->file)
        put_number(sheet, frame->line);
    else if (key == KEY_SRCLINE)
        next_cell(sheet);
}

static void put_weight(struct sheet *sheet, const struct sampled_event *event, uint64_t weight)
{
    put_number(sheet, model_folded_weight(event, weight));
    fprintf(next_cell(sheet), "%.2f", figure_percent(weight, event->weight + event->gap));
}

static bool passes_limit(const struct model *model, const struct row *row,
                         const struct render_options *options)
{
    for (size_t i = 0; i < model->events.count; i++) {
        const struct weight *weight = &row->weights[i];
        if (figure_percent(options->columns == COLUMNS_CHILDREN ? weight->total : weight->self,
                           model->events.at[i].weight + model->events.at[i].gap) >=
            options->percent_limit)
            return true;
    }
    return false;
}

static void put_rows(struct sheet *sheet, const struct render_options *options)
{
    const struct model *model = sheet->model;
    size_t left = options->limit ? options->limit : SIZE_MAX;
    struct table table;

    table_build(&table, model, options->keys);
    table_sort(&table, model, options->columns == COLUMNS_CHILDREN);
    put_heading(sheet, options->sort);
    VEC_EACH (row, &table.rows) {
        if (!left || !passes_limit(model, row, options))
            continue;
        left--;
        for (const unsigned *key = options->sort; *key; key++)
            put_key(sheet, row, *key);
        VEC_EACH (event, &model->events) {
            const struct weight *weight = &row->weights[event - model->events.at];
            if (!event->weight && !event->gap)
                continue;
            put_weight(sheet, event, weight->self);
            put_weight(sheet, event, weight->total);
            put_number(sheet, weight->samples);
        }
        end_line(sheet);
    }
    table_free(&table);
}

static void put_value(struct sheet *sheet, const struct counter *counter, const struct count *count)
{
    if (!count->counted)
        next_cell(sheet);
    else if (counter->scale == 1)
        put_number(sheet, count->value);
    else
        fprintf(next_cell(sheet), "%.15g", (double)count->value * counter->scale);
}

static void put_thread(struct sheet *sheet, const struct thread *thread)
{
    const struct process *process = &sheet->model->processes.at[thread->process];

    put_text(sheet, process->host, "");
    put_number(sheet, process->pid);
    put_text(sheet, process->command, "");
    put_number(sheet, thread->tid);
    put_text(sheet, thread->name, "");
}

static void put_count(struct sheet *sheet, const struct thread *thread,
                      const struct counter *counter)
{
    const struct process *process = &sheet->model->processes.at[thread->process];
    struct count count = count_thread(sheet->model, counter, thread);
    char label[COUNT_LABEL_SIZE];

    if (!(counter->flags & EVENT_MACHINE) != (thread->kind != THREAD_KIND_MACHINE))
        return;
    put_thread(sheet, thread);
    put_text(sheet, count_label(counter, &count, label), "");
    put_value(sheet, counter, &count);
    put_text(sheet, counter->flags & EVENT_TIME ? "ns" : counter->unit, "");
    put_text(sheet, count.counted ? "" : count_reason(counter, &count), "");
    put_peer(sheet, process, KEY_JOB);
    put_peer(sheet, process, KEY_RANK);
    put_peer(sheet, process, KEY_LABELS);
    end_line(sheet);
}

static void put_region_row(struct sheet *sheet, const struct region_row *row)
{
    const struct model *model = sheet->model;
    const uint64_t numbers[] = {row->calls, row->elapsed, row->self, row->samples, row->open};

    if (row->thread != NO_INDEX)
        put_thread(sheet, &model->threads.at[row->thread]);
    put_region(sheet, row->region);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        put_number(sheet, numbers[i]);
    VEC_EACH (counter, &model->counters)
        if (region_has_counter(counter))
            put_value(sheet, counter, &row->counts[counter - model->counters.at]);
    end_line(sheet);
}

static void put_regions(struct sheet *sheet, bool per_thread)
{
    struct region_table table;
    char label[COUNT_LABEL_SIZE];

    fprintf(next_cell(sheet), "%sregion,calls,elapsed ns,self ns,samples,open",
            per_thread ? "host,pid,command,tid,thread," : "");
    VEC_EACH (counter, &sheet->model->counters) {
        struct count total = count_total(sheet->model, counter);
        if (region_has_counter(counter))
            put_text(sheet, count_label(counter, &total, label),
                     counter->flags & EVENT_TIME ? " ns" : "");
    }
    end_line(sheet);
    region_table_build(&table, sheet->model, per_thread);
    VEC_EACH (row, &table.rows)
        put_region_row(sheet, row);
    region_table_free(&table);
}

int render_csv(FILE *out, const struct model *model, const struct render_options *options)
{
    struct sheet sheet = {out, model, false};

    if (options->all_regions) {
        put_regions(&sheet, options->all_threads);
        return 0;
    }
    if (!options->all_threads) {
        put_rows(&sheet, options);
        return 0;
    }
    fputs("host,pid,command,tid,thread,counter,value,unit,reason,job,rank,labels\n", out);
    VEC_EACH (thread, &model->threads)
        VEC_EACH (counter, &model->counters)
            put_count(&sheet, thread, counter);
    return 0;
}
