/* The table of functions, or of whatever the sort keys name. */
#include <string.h>

#include "report/render/text_parts.h"

enum { SHARE_WIDTH = 8, FIGURE_WIDTH = 12, SAMPLES_WIDTH = 11, KEY_MAX_WIDTH = 48, GAP = 2 };

struct layout {
    const struct page *page;
    VEC(const struct row *) rows; /* those that are shown */
    size_t left_out;
    int key_widths[SORT_KEYS_MAX];
    int event_width;
};

static uint64_t whole(const struct sampled_event *event)
{
    return event->weight + event->gap;
}

static const char *key_title(unsigned key)
{
    static const char *const titles[] = {"Command",  "Pid:Command", "Tid:Thread", "Module",
                                         "Function", "Source:Line", "Rank",       "Job",
                                         "Host",     "Labels",      "Region"};

    return titles[__builtin_ctz(key)];
}

/* Returns a copy for free(). */
static char *key_text(const struct model *model, const struct row *row, unsigned key)
{
    const struct thread *thread = &model->threads.at[row->thread];
    const struct process *process = &model->processes.at[thread->process];
    const struct frame *frame = &model->frames.at[row->frame];
    const struct function *function = table_function(model, row);

    if (key & KEYS_OF_PEER)
        return peer_key_text(process, key, "-");
    if (key == KEY_REGION)
        return region_path(&model->regions, row->region);
    if (key == KEY_COMM)
        return memory_text(thread->name);
    if (key == KEY_PID)
        return memory_printf("%u:%s", process->pid, process->command);
    if (key == KEY_TID)
        return memory_printf("%u:%s", thread->tid, thread->name);
    if (key == KEY_DSO)
        return memory_text(model->modules.at[function->module].name);
    if (key == KEY_SRCLINE && frame->file)
        return memory_printf("%s:%u", basename(frame->file), frame->line);
    return memory_printf("%s%s", function->name, function->inlined ? " (inlined)" : "");
}

/* With no column for functions, a mark is named in that of the modules. */
static unsigned key_for(const struct page *page, const struct row *row, unsigned key)
{
    bool is_mark = table_function(page->model, row)->module == MODEL_MODULE_MARKS;

    return key == KEY_DSO && is_mark && !(page->options->keys & KEY_SYM) ? KEY_SYM : key;
}

static double row_percent(const struct page *page, const struct row *row)
{
    double most = 0;

    for (size_t i = 0; i < page->model->events.count; i++) {
        const struct weight *weight = &row->weights[i];
        double percent =
            figure_percent(page->options->columns == COLUMNS_SELF ? weight->self : weight->total,
                           whole(&page->model->events.at[i]));
        most = percent > most ? percent : most;
    }
    return most;
}

/* With several events, rows are kept for their best share of any, so none loses its leaders. */
static double self_percent(const struct model *model, const struct row *row)
{
    double most = 0;

    for (size_t i = 0; i < model->events.count; i++) {
        double percent = figure_percent(row->weights[i].self, whole(&model->events.at[i]));
        most = percent > most ? percent : most;
    }
    return most;
}

static void choose_rows(struct layout *layout, const struct table *table)
{
    const struct page *page = layout->page;
    const struct render_options *options = page->options;

    VEC_EACH (row, &table->rows) {
        double percent = row_percent(page, row);
        bool unsampled = !(options->keys & KEYS_OF_OWNER) &&
                         table_function(page->model, row)->kind == FUNCTION_GAP;
        bool leads = page->model->events.count > 1 && self_percent(page->model, row) >= 5;
        if (percent <= 0)
            continue;
        if (percent >= options->percent_limit &&
            (!options->limit || layout->rows.count < options->limit || unsampled || leads))
            VEC_PUSH(&layout->rows, row);
        else
            layout->left_out++;
    }
}

static void measure(struct layout *layout)
{
    const struct page *page = layout->page;
    const struct render_options *options = page->options;

    for (size_t i = 0; options->sort[i]; i++) {
        int most = (int)strlen(key_title(options->sort[i]));
        VEC_EACH (row, &layout->rows) {
            char *text = key_text(page->model, *row, key_for(page, *row, options->sort[i]));
            int width = text_width(text);
            most = width > most ? width : most;
            free(text);
        }
        layout->key_widths[i] = most < KEY_MAX_WIDTH ? most : KEY_MAX_WIDTH;
    }
    layout->event_width = SHARE_WIDTH * (options->columns == COLUMNS_SELF ? 1 : 2) +
                          (options->show_samples ? SAMPLES_WIDTH : 0) +
                          (options->columns == COLUMNS_BOTH ? FIGURE_WIDTH : 0);
}

static void put_event_titles(const struct layout *layout)
{
    const struct page *page = layout->page;

    VEC_EACH (event, &page->model->events) {
        char *title = memory_printf("%s%s", event->name, event->flags & EVENT_NARROWED ? ":u" : "");
        int room = layout->event_width - GAP - text_width(title);
        if (whole(event)) {
            fprintf(page->out, "%*s", GAP, "");
            text_put_within(page->out, title, layout->event_width - GAP);
            for (int i = 0; i < room; i++)
                fputc(i ? '-' : ' ', page->out);
        }
        free(title);
    }
    fputc('\n', page->out);
}

static void put_titles(const struct layout *layout)
{
    const struct page *page = layout->page;
    const struct render_options *options = page->options;

    page_ink(page, INK_BOLD);
    put_event_titles(layout);
    VEC_EACH (event, &page->model->events) {
        if (!whole(event))
            continue;
        if (options->columns == COLUMNS_CHILDREN)
            fprintf(page->out, "%*s", SHARE_WIDTH, "Total");
        fprintf(page->out, "%*s", SHARE_WIDTH, "Self");
        if (options->columns == COLUMNS_BOTH)
            fprintf(page->out, "%*s%*s", SHARE_WIDTH, "Total", FIGURE_WIDTH,
                    event->flags & EVENT_TIME ? "Self time" : "Self count");
        if (options->show_samples)
            fprintf(page->out, "%*s", SAMPLES_WIDTH, "Samples");
    }
    for (size_t i = 0; options->sort[i]; i++)
        fprintf(page->out, "%*s%-*s", GAP, "", options->sort[i + 1] ? layout->key_widths[i] : 0,
                key_title(options->sort[i]));
    page_ink(page, INK_PLAIN);
    fputc('\n', page->out);
}

static void put_weight(const struct page *page, const struct sampled_event *event,
                       const struct weight *weight)
{
    const struct render_options *options = page->options;
    double total = figure_percent(weight->total, whole(event));

    if (options->columns == COLUMNS_CHILDREN)
        figure_put_share(page->out, options->colour, SHARE_WIDTH, total);
    figure_put_share(page->out, options->colour, SHARE_WIDTH,
                     figure_percent(weight->self, whole(event)));
    if (options->columns == COLUMNS_BOTH) {
        figure_put_share(page->out, false, SHARE_WIDTH, total);
        fprintf(page->out, " %*s", FIGURE_WIDTH - 1, figure_weight(event, weight->self).text);
    }
    if (options->show_samples)
        fprintf(page->out, " %*llu", SAMPLES_WIDTH - 1, (unsigned long long)weight->samples);
}

static void put_row(const struct layout *layout, const struct row *row)
{
    const struct page *page = layout->page;
    const unsigned *sort = page->options->sort;
    int taken = 0;

    for (size_t i = 0; i < page->model->events.count; i++) {
        if (whole(&page->model->events.at[i])) {
            put_weight(page, &page->model->events.at[i], &row->weights[i]);
            taken += layout->event_width;
        }
    }
    for (size_t i = 0; sort[i]; i++) {
        char *text = key_text(page->model, row, key_for(page, row, sort[i]));
        fprintf(page->out, "%*s", GAP, "");
        if (sort[i + 1])
            text_put_column(page->out, text, layout->key_widths[i]);
        else if (sort[i] == KEY_SYM)
            page_function(page, table_function(page->model, row), taken + GAP);
        else
            text_put(page->out, text);
        taken += GAP + layout->key_widths[i];
        free(text);
    }
    fputc('\n', page->out);
}

static void put_rows(const struct layout *layout, const struct table *table)
{
    static const enum graph_kind kinds[2][2] = {{GRAPH_CALLEES, GRAPH_CALLERS},
                                                {GRAPH_SELF_PATHS, GRAPH_SELF_CALLERS}};
    const struct page *page = layout->page;
    const struct graph_style *style = &page->options->graph;
    uint32_t event = model_main_event(page->model);
    bool with_graphs = style->shown && event != NO_INDEX;
    struct graph graph = {};

    if (with_graphs)
        graph_open(&graph, page->model, table,
                   kinds[page->options->columns == COLUMNS_SELF][style->callee_first], event);
    VEC_EACH (row, &layout->rows) {
        put_row(layout, *row);
        if (with_graphs && row_percent(page, *row) >= style->threshold)
            page_graph(page, &graph, *row);
    }
    graph_close(&graph);
}

void page_table(const struct page *page)
{
    struct layout layout = {.page = page};
    struct table own = {}, *table = page->options->table ? page->options->table : &own;

    if (!table->keys) {
        table_build(table, page->model, page->options->keys);
        table_sort(table, page->model, page->options->columns == COLUMNS_CHILDREN);
    }
    choose_rows(&layout, table);
    fputc('\n', page->out);
    if (layout.rows.count) {
        measure(&layout);
        put_titles(&layout);
        put_rows(&layout, table);
    }
    if (layout.left_out)
        page_line(page, INK_FAINT,
                  "%s more row%s; %s shows all, --children sorts by total, -g adds trees",
                  figure_number(layout.left_out).text, text_plural(layout.left_out, "s"),
                  page->options->percent_limit > 0 ? "--percent-limit 0" : "--limit 0");
    else if (!layout.rows.count)
        page_line(page, INK_PLAIN, "No samples%s",
                  page->model->coverage.samples || filter_splits_threads(&page->model->filter)
                      ? " pass the filters"
                      : "");
    free(layout.rows.at);
    table_free(&own);
}
