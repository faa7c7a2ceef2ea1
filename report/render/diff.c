#include "report/render/diff.h"

#include <math.h>

static int most_changed_first(const void *left, const void *right)
{
    const struct diff_row *a = left, *b = right;
    int real = ORDER(change_is_real(&b->change), change_is_real(&a->change));
    int size = ORDER(fabs(change_difference(&b->change)), fabs(change_difference(&a->change)));

    return real ? real : size ? size : ORDER(a->function, b->function);
}

struct diff_rows diff_rows_of(const struct comparison *comparison, size_t event, bool total)
{
    struct diff_rows rows = {};

    for (uint32_t i = 0; i < comparison->functions.count; i++) {
        struct change change = comparison_function(comparison, i, event, total);
        if (comparison->functions.at[i].selected && (change.value[BEFORE] || change.value[AFTER]))
            VEC_PUSH(&rows, (struct diff_row){i, change});
    }
    VEC_SORT(&rows, most_changed_first);
    return rows;
}

struct figure diff_amount(bool time, uint64_t value)
{
    return time ? figure_time(value) : figure_number(value);
}

struct figure diff_percent(const struct change *change)
{
    struct figure figure = {""};

    if (!change->value[BEFORE] != !change->value[AFTER])
        return change->value[AFTER] ? (struct figure){"new"} : (struct figure){"gone"};
    if (change->value[BEFORE])
        snprintf(figure.text, sizeof figure.text, "%+.1f%%",
                 100 * change_difference(change) / (double)change->value[BEFORE]);
    return figure;
}

char *diff_title(const struct model *model)
{
    if (model->runs.count == 1)
        return memory_printf("%s, run %s", model_title(model), model->runs.at[0]);
    return memory_printf("%s, %zu runs", model_title(model), model->runs.count);
}
