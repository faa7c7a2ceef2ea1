/* The table of regions: a tree, for the run and on request for each thread. */
#include <string.h>

#include "report/model/metrics.h"
#include "report/model/region_table.h"
#include "report/render/text_parts.h"

enum { MOST_ROWS = 20, NAME_WIDTH = 40, DEEPEST_INDENT = 10, GAP = 2, DEFAULT_WIDTH = 120 };

struct column {
    const char *title;
    const char **cells; /* for each line; nullptr where there is nothing to say */
    int width;
};

struct grid {
    const struct page *page;
    VEC(struct column) columns; /* the first holds the names */
    size_t lines;
    struct pool texts;
    struct map titles;
};

static void set_cell(struct grid *grid, size_t line, const char *title, const char *text)
{
    uint32_t fresh = (uint32_t)grid->columns.count;

    title = pool_text(&grid->texts, title);
    uint32_t index = map_intern(&grid->titles, (uintptr_t)title, fresh);
    if (index == fresh)
        VEC_PUSH(&grid->columns, (struct column){title, memory_zeroed(grid->lines, sizeof(char *)),
                                                 text_width(title)});

    struct column *column = &grid->columns.at[index];
    column->cells[line] = pool_text(&grid->texts, text);
    column->width = text_width(text) > column->width ? text_width(text) : column->width;
}

static void set_name(struct grid *grid, size_t line, const struct region_row *row,
                     const char *title)
{
    const struct regions *regions = &grid->page->model->regions;
    int depth = row->depth < DEEPEST_INDENT ? (int)row->depth : DEEPEST_INDENT;
    char *path = row->depth ? nullptr : region_path(regions, row->region);
    char *name =
        memory_printf("%*s%s%s", GAP * depth, "", path ? path : regions->list.at[row->region].name,
                      row->open ? " *" : "");

    set_cell(grid, line, title, name);
    free(name);
    free(path);
}

static void set_counts(struct grid *grid, size_t line, const struct region_row *row,
                       const struct count *totals)
{
    const struct model *model = grid->page->model;
    char label[COUNT_LABEL_SIZE];
    struct metrics metrics;

    for (size_t i = 0; i < model->counters.count; i++) {
        const struct counter *counter = &model->counters.at[i];
        if (totals[i].counted && region_has_counter(counter))
            set_cell(grid, line, count_label(counter, &totals[i], label),
                     figure_count(counter, &row->counts[i]).text);
    }
    metrics_open(&metrics, model, row->counts, row->elapsed);
    VEC_EACH (value, &metrics) {
        struct span names = value->metric.names, name = span_cut(&names, "|");
        char *title = memory_printf("%.*s", SPAN_ALL(name));
        set_cell(grid, line, title, figure_metric(value).text);
        free(title);
    }
    metrics_close(&metrics);
}

static void set_figures(struct grid *grid, size_t line, const struct region_row *row)
{
    const struct model *model = grid->page->model;

    if (row->thread == NO_INDEX && model->coverage.threads > 1)
        set_cell(grid, line, "Threads", figure_number(row->threads).text);
    set_cell(grid, line, "Calls", figure_number(row->calls).text);
    set_cell(grid, line, "Elapsed", figure_time(row->elapsed).text);
    set_cell(grid, line, "Self", figure_time(row->self).text);
    if (model_main_event(model) != NO_INDEX)
        set_cell(grid, line, "Samples", figure_number(row->samples).text);
}

static const char *cell_at(const struct column *column, size_t line)
{
    const char *text = line ? column->cells[line - 1] : column->title;

    return text ? text : "-";
}

static void put_columns(const struct grid *grid, size_t first, size_t end)
{
    const struct page *page = grid->page;
    const struct column *columns = grid->columns.at;

    fputc('\n', page->out);
    for (size_t line = 0; line <= grid->lines; line++) {
        if (!line)
            page_ink(page, INK_BOLD);
        text_put_column(page->out, cell_at(columns, line), columns->width);
        for (size_t i = first; i < end; i++)
            text_put_right(page->out, cell_at(&columns[i], line), GAP + columns[i].width);
        if (!line)
            page_ink(page, INK_PLAIN);
        fputc('\n', page->out);
    }
}

/* Columns that do not fit go on in another table. */
static void put_grid(struct grid *grid)
{
    const struct render_options *options = grid->page->options;
    struct column *columns = grid->columns.at;

    if (columns->width > NAME_WIDTH && !options->all_regions)
        columns->width = NAME_WIDTH;
    for (size_t first = 1, end = 1; first < grid->columns.count; first = end) {
        int room = (options->width ? options->width : DEFAULT_WIDTH) - columns->width;
        do
            room -= GAP + columns[end++].width;
        while (end < grid->columns.count && room >= GAP + columns[end].width);
        put_columns(grid, first, end);
    }
}

static int longest_first(const void *left, const void *right)
{
    const struct region_row *a = *(const struct region_row *const *)left;
    const struct region_row *b = *(const struct region_row *const *)right;

    return a->elapsed != b->elapsed ? ORDER(b->elapsed, a->elapsed) : ORDER(a, b);
}

static int in_tree_order(const void *left, const void *right)
{
    return ORDER(*(const struct region_row *const *)left, *(const struct region_row *const *)right);
}

/* No region takes longer than the one around it, so the longest few are still a tree. */
static void put_tree(const struct page *page, const struct region_row *rows, size_t count,
                     const char *title, const struct count *totals)
{
    VEC(const struct region_row *) shown = {};

    for (size_t i = 0; i < count; i++)
        VEC_PUSH(&shown, &rows[i]);
    if (count > MOST_ROWS + 1 && !page->options->all_regions) {
        VEC_SORT(&shown, longest_first);
        shown.count = MOST_ROWS;
        VEC_SORT(&shown, in_tree_order);
    }

    struct grid grid = {page, .lines = shown.count};
    for (size_t line = 0; line < shown.count; line++) {
        set_name(&grid, line, shown.at[line], title);
        set_figures(&grid, line, shown.at[line]);
        set_counts(&grid, line, shown.at[line], totals);
    }
    if (grid.columns.at)
        put_grid(&grid);
    if (shown.count < count)
        page_line(page, INK_FAINT, "%s more regions; --region-table lists them",
                  figure_number(count - shown.count).text);
    VEC_EACH (column, &grid.columns)
        free(column->cells);
    free(grid.columns.at);
    map_free(&grid.titles);
    pool_free(&grid.texts);
    free(shown.at);
}

static void put_threads(const struct page *page, const struct count *totals)
{
    struct region_table table;

    region_table_build(&table, page->model, true);
    for (size_t first = 0, end = 0; first < table.rows.count; first = end) {
        const struct region_row *rows = table.rows.at;
        const struct thread *thread = &page->model->threads.at[rows[first].thread];
        char *title = memory_printf("Regions of %s (%u)", thread->name, thread->tid);
        while (end < table.rows.count && rows[end].thread == rows[first].thread)
            end++;
        put_tree(page, rows + first, end - first, title, totals);
        free(title);
    }
    region_table_free(&table);
}

void page_regions(const struct page *page)
{
    const struct model *model = page->model;
    struct region_table table;
    bool any_open = false;

    region_table_build(&table, model, false);
    struct count *totals = memory_zeroed(model->counters.count, sizeof *totals);
    for (size_t i = 0; table.rows.count && i < model->counters.count; i++)
        totals[i] = count_total(model, &model->counters.at[i]);
    put_tree(page, table.rows.at, table.rows.count, "Region", totals);
    if (page->options->all_threads)
        put_threads(page, totals);
    VEC_EACH (row, &table.rows)
        any_open |= row->open != 0;
    if (any_open)
        page_line(page, INK_PLAIN, "* still open when its thread ended, or was last heard of");
    if (!table.rows.count && page->options->all_regions)
        fputs("\nNo regions: a program marks them with pmushim.h\n", page->out);
    free(totals);
    region_table_free(&table);
}
