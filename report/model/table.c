#include "report/model/table.h"

#include <string.h>

struct summing {
    struct table *table;
    uint32_t *open; /* for each row, how many of its calls the walk is inside */
};

struct ordering {
    const struct model *model;
    bool by_total;
};

static void enter_call(void *context, uint32_t call)
{
    struct summing *summing = context;
    const struct table *table = summing->table;
    uint32_t row = table->row_of_call[call];

    if (row == NO_INDEX)
        return;

    bool outermost = summing->open[row]++ == 0;
    for (size_t event = 0; event < table->tree.events; event++) {
        const struct weight *weight = calls_weight(&table->tree, call, event);
        struct weight *sum = &table->rows.at[row].weights[event];
        sum->self += weight->self;
        sum->samples += weight->samples;
        sum->total += outermost ? weight->total : 0;
    }
}

static void leave_call(void *context, uint32_t call)
{
    struct summing *summing = context;
    uint32_t row = summing->table->row_of_call[call];

    if (row != NO_INDEX)
        summing->open[row]--;
}

static void add_rows(struct table *table, const struct model *model, unsigned keys)
{
    uint32_t *numbers = calls_number_frames(model, keys);
    struct map rows = {0};

    table->row_of_call[0] = NO_INDEX;
    for (size_t i = 1; i < table->tree.calls.count; i++) {
        const struct call *call = &table->tree.calls.at[i];
        uint32_t fresh = (uint32_t)table->rows.count, row = NO_INDEX;
        if (model->functions.at[calls_function(&table->tree, model, i)].selected)
            row = map_intern(&rows, map_pair(call->thread, numbers[call->frame]), fresh);
        if (row == fresh)
            VEC_PUSH(&table->rows, (struct row){call->frame, call->thread, row, NULL});
        table->row_of_call[i] = row;
    }
    map_free(&rows);
    free(numbers);
}

void table_build(struct table *table, const struct model *model, unsigned keys)
{
    *table = (struct table){0};
    calls_build(&table->tree, model, keys, true);
    table->row_of_call = memory_zeroed(table->tree.calls.count, sizeof *table->row_of_call);
    add_rows(table, model, keys);
    table->weights = memory_zeroed(table->rows.count * table->tree.events, sizeof *table->weights);
    VEC_EACH (row, &table->rows)
        row->weights = &table->weights[row->number * table->tree.events];

    struct summing summing = {table, memory_zeroed(table->rows.count, sizeof *summing.open)};
    calls_visit(&table->tree, enter_call, leave_call, &summing);
    free(summing.open);
}

static int heaviest_first(const void *left, const void *right, void *context)
{
    const struct ordering *ordering = context;
    const struct row *a = left, *b = right;

    for (int pass = 0; pass < 2; pass++) {
        for (size_t event = 0; event < ordering->model->events.count; event++) {
            const struct weight *x = &a->weights[event], *y = &b->weights[event];
            int order =
                ordering->by_total == !pass ? ORDER(y->total, x->total) : ORDER(y->self, x->self);
            if (order)
                return order;
        }
    }

    int order =
        strcmp(table_function(ordering->model, a)->name, table_function(ordering->model, b)->name);
    return order ? order : ORDER(a->number, b->number);
}

void table_sort(struct table *table, const struct model *model, bool by_total)
{
    if (table->rows.count)
        qsort_r(table->rows.at, table->rows.count, sizeof *table->rows.at, heaviest_first,
                &(struct ordering){model, by_total});
}

void table_free(struct table *table)
{
    calls_free(&table->tree);
    free(table->rows.at);
    free(table->row_of_call);
    free(table->weights);
    *table = (struct table){0};
}
