/* The counter table: a row for each thread, or for each command when there are many processes. */
#include <string.h>

#include "report/model/metrics.h"
#include "report/render/text_parts.h"

enum { MOST_PROCESSES = 6, MOST_ROWS = 10, NAME_WIDTH = 24, ID_WIDTH = 9, DEFAULT_WIDTH = 120 };

/* A share of the CPU time below which the unseen threads are only the kernel's bookkeeping. */
static const double unseen_percent = 1;

struct group {
    const char *name;
    uint64_t cpu;
    uint32_t number;
    uint32_t thread;  /* its first */
    uint32_t members; /* real threads, or processes */
};

struct sheet {
    const struct page *page;
    bool by_command;
    VEC(struct group) groups; /* by CPU time */
    size_t rows;              /* the groups that are shown; two more sum the others, and all */
    uint32_t others;          /* members of the groups that are not */
    struct count *counts;     /* for each row and counter */
    int name_width;
};

static struct count *count_at(const struct sheet *sheet, size_t row, size_t counter)
{
    return &sheet->counts[row * sheet->page->model->counters.count + counter];
}

static int busiest_first(const void *left, const void *right)
{
    const struct group *a = left, *b = right;

    return a->cpu != b->cpu ? ORDER(b->cpu, a->cpu) : ORDER(a->number, b->number);
}

/* Returns the number of each thread's group, for free(). */
static uint32_t *make_groups(struct sheet *sheet)
{
    const struct model *model = sheet->page->model;
    uint32_t *numbers = memory_zeroed(model->threads.count, sizeof *numbers);
    struct map names = {};

    for (uint32_t i = 0; i < model->threads.count; i++) {
        const struct thread *thread = &model->threads.at[i];
        const struct process *process = &model->processes.at[thread->process];
        const char *name = sheet->by_command ? process->command : thread->name;
        bool real = thread->kind == THREAD_KIND_REAL;
        uint32_t fresh = (uint32_t)sheet->groups.count;
        numbers[i] =
            sheet->by_command || !real ? map_intern(&names, (uintptr_t)name, fresh) : fresh;
        if (!sheet->groups.at || numbers[i] == fresh)
            VEC_PUSH(&sheet->groups, (struct group){.name = name, .number = fresh, .thread = i});

        struct group *group = &sheet->groups.at[numbers[i]];
        group->cpu += thread->usage.value[USAGE_CPU_NS];
        group->members +=
            sheet->by_command ? i == process->first_thread && !process->stand_in : real;
    }
    map_free(&names);
    return numbers;
}

static bool deserves_row(const struct model *model, const struct group *group)
{
    return group->members || figure_percent(group->cpu, model->coverage.used_ns) >= unseen_percent;
}

static void fill(struct sheet *sheet)
{
    const struct model *model = sheet->page->model;
    uint32_t *numbers = make_groups(sheet);
    uint32_t *row_of = memory_zeroed(sheet->groups.count, sizeof *row_of); /* 1 + the row */

    VEC_SORT(&sheet->groups, busiest_first);
    VEC_EACH (group, &sheet->groups) {
        if (deserves_row(model, group) &&
            (sheet->page->options->all_threads || sheet->rows < MOST_ROWS)) {
            int width = text_width(group->name);
            sheet->name_width = width > sheet->name_width ? width : sheet->name_width;
            sheet->groups.at[sheet->rows++] = *group;
            row_of[group->number] = (uint32_t)sheet->rows;
        } else {
            sheet->others += group->members;
        }
    }
    sheet->name_width = sheet->name_width < NAME_WIDTH ? sheet->name_width : NAME_WIDTH;
    sheet->counts = memory_zeroed((sheet->rows + 2) * model->counters.count, sizeof *sheet->counts);
    for (size_t i = 0; i < model->threads.count; i++) {
        const struct thread *thread = &model->threads.at[i];
        size_t row = row_of[numbers[i]] ? row_of[numbers[i]] - 1 : sheet->rows;
        bool alone = row < sheet->rows && !sheet->by_command && thread->kind == THREAD_KIND_REAL;
        for (size_t counter = 0; counter < model->counters.count; counter++) {
            if (alone)
                *count_at(sheet, row, counter) =
                    count_thread(model, &model->counters.at[counter], thread);
            else
                count_add_thread(count_at(sheet, row, counter), model, &model->counters.at[counter],
                                 thread);
        }
    }
    for (size_t counter = 0; counter < model->counters.count; counter++)
        *count_at(sheet, sheet->rows + 1, counter) =
            count_total(model, &model->counters.at[counter]);
    free(row_of);
    free(numbers);
}

static const struct count *total_of(const struct sheet *sheet, size_t counter)
{
    return count_at(sheet, sheet->rows + 1, counter);
}

/* Returns 0 for a counter that has no column. */
static int column_width(const struct sheet *sheet, size_t index)
{
    const struct counter *counter = &sheet->page->model->counters.at[index];
    char label[COUNT_LABEL_SIZE];

    if (!total_of(sheet, index)->counted || counter->flags & EVENT_MACHINE)
        return 0;

    int width = text_width(count_label(counter, total_of(sheet, index), label));
    for (size_t row = 0; row < sheet->rows + 2; row++) {
        int cell = text_width(figure_count(counter, count_at(sheet, row, index)).text);
        if (cell > width && (row != sheet->rows || sheet->others))
            width = cell;
    }
    return width + 2;
}

static void put_row_name(const struct sheet *sheet, size_t row)
{
    FILE *out = sheet->page->out;
    const struct model *model = sheet->page->model;

    if (row >= sheet->rows) {
        char *name = row > sheet->rows
                         ? memory_printf("Total")
                         : memory_printf("%s more", figure_number(sheet->others).text);
        text_put_column(out, name, sheet->name_width + ID_WIDTH);
        free(name);
        return;
    }

    const struct group *group = &sheet->groups.at[row];
    text_put_column(out, group->name, sheet->name_width);
    if (group->members)
        fprintf(out, "%*u", ID_WIDTH,
                sheet->by_command ? group->members : model->threads.at[group->thread].tid);
    else
        fprintf(out, "%*s", ID_WIDTH, "");
}

static void put_columns(const struct sheet *sheet, const int *widths, size_t first, size_t end)
{
    const struct page *page = sheet->page;
    const struct counter *counters = page->model->counters.at;
    char label[COUNT_LABEL_SIZE];

    fputc('\n', page->out);
    page_ink(page, INK_BOLD);
    fprintf(page->out, "%-*s%*s", sheet->name_width, sheet->by_command ? "Command" : "Thread",
            ID_WIDTH, sheet->by_command ? "Count" : "Tid");
    for (size_t i = first; i < end; i++)
        if (widths[i])
            text_put_right(page->out, count_label(&counters[i], total_of(sheet, i), label),
                           widths[i]);
    page_ink(page, INK_PLAIN);
    fputc('\n', page->out);
    for (size_t row = 0; row < sheet->rows + 2; row++) {
        if (row == sheet->rows && !sheet->others)
            continue;
        put_row_name(sheet, row);
        for (size_t i = first; i < end; i++)
            if (widths[i])
                text_put_right(page->out, figure_count(&counters[i], count_at(sheet, row, i)).text,
                               widths[i]);
        fputc('\n', page->out);
    }
}

/* Columns that do not fit go on in another table. */
static void put_tables(const struct sheet *sheet)
{
    size_t counters = sheet->page->model->counters.count, first = 0;
    int *widths = memory_zeroed(counters, sizeof *widths);
    int page_width = sheet->page->options->width ? sheet->page->options->width : DEFAULT_WIDTH;
    int taken = 0;

    for (size_t i = 0; i < counters; i++) {
        widths[i] = column_width(sheet, i);
        if (taken && widths[i] && sheet->name_width + ID_WIDTH + taken + widths[i] > page_width) {
            put_columns(sheet, widths, first, i);
            first = i;
            taken = 0;
        }
        taken += widths[i];
    }
    if (taken)
        put_columns(sheet, widths, first, counters);
    free(widths);
}

static bool lacks_for(const struct sheet *sheet, size_t counter, uint32_t cause)
{
    const struct count *total = total_of(sheet, counter);

    return !total->counted && total->cause == cause &&
           !sheet->page->model->counters.at[counter].pmu;
}

/* The first counter that lacks a value for some cause names all that do. */
static void put_not_counted(const struct sheet *sheet, size_t index)
{
    const struct model *model = sheet->page->model;
    const struct count *total = total_of(sheet, index);

    for (size_t i = 0; i < index; i++)
        if (lacks_for(sheet, i, total->cause))
            return;
    for (size_t i = index; i < model->counters.count; i++) {
        if (lacks_for(sheet, i, total->cause)) {
            fputs(i == index ? "" : ", ", sheet->page->out);
            text_put(sheet->page->out, model->counters.at[i].name);
        }
    }
    page_line(sheet->page, INK_PLAIN, ": not counted: %s",
              count_reason(&model->counters.at[index], total));
}

static void put_remarks(const struct sheet *sheet, size_t index)
{
    const struct page *page = sheet->page;
    const struct counter *counter = &page->model->counters.at[index];
    const struct count *total = total_of(sheet, index);
    char label[COUNT_LABEL_SIZE];

    count_label(counter, total, label);
    if (lacks_for(sheet, index, total->cause))
        put_not_counted(sheet, index);
    if (!total->counted)
        return;
    if (counter->flags & EVENT_MACHINE)
        page_line(page, INK_PLAIN, "%s: %s, machine-wide", label,
                  figure_count(counter, total).text);
    if (counter->pmu)
        return;
    if (total->missing)
        page_line(page, INK_WARNING, "%s: not counted in %s thread%s: %s", label,
                  figure_number(total->missing).text, text_plural(total->missing, "s"),
                  count_reason(counter, total));
    if (count_running_share(total) < 0.9995)
        page_line(page, INK_PLAIN, "%s: scaled up from %.1f%% of the time", label,
                  100 * count_running_share(total));
}

static void put_metrics(const struct sheet *sheet)
{
    const struct page *page = sheet->page;
    struct metrics metrics;

    metrics_open(&metrics, page->model, total_of(sheet, 0), page->model->elapsed);
    VEC_EACH (value, &metrics) {
        struct span names = value->metric.names, name = span_cut(&names, "|");
        char *text = memory_printf("%s%.*s %s", value == metrics.at ? "Metrics: " : ", ",
                                   SPAN_ALL(name), figure_metric(value).text);
        text_put(page->out, text);
        free(text);
    }
    if (metrics.count)
        fputc('\n', page->out);
    metrics_close(&metrics);
}

void page_counter_remarks(const struct page *page)
{
    struct sheet sheet = {.page = page};

    fill(&sheet);
    for (size_t i = 0; i < page->model->counters.count; i++)
        put_remarks(&sheet, i);
    free(sheet.counts);
    free(sheet.groups.at);
}

void page_counters(const struct page *page)
{
    const struct model *model = page->model;
    struct sheet sheet = {
        .page = page,
        .by_command = !page->options->all_threads && model->coverage.processes > MOST_PROCESSES,
        .name_width = (int)strlen("Command"),
    };

    fill(&sheet);
    put_tables(&sheet);
    if (sheet.others)
        page_line(page, INK_FAINT, "--threads lists every thread");
    put_metrics(&sheet);
    for (size_t i = 0; i < model->counters.count; i++)
        put_remarks(&sheet, i);
    if (filter_has_time(&model->filter))
        page_line(page, INK_PLAIN, "Counters are of the whole run, not of the chosen time");
    else if (model->filter.regions)
        page_line(page, INK_PLAIN,
                  "The counters above are of whole threads, not of the chosen regions");
    free(sheet.counts);
    free(sheet.groups.at);
}
