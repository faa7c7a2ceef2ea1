/* Draws the tree under a row, as `perf report --stdio` does. */
#include "report/render/text_parts.h"

enum { MARGIN = 12, TRUNK = 3, STEP = 11, MOST_FORKS = 512 };

struct drawing {
    const struct page *page;
    const struct graph *graph;
    uint64_t whole;
    int margin;
    int depth;
    bool bars[MOST_FORKS]; /* for each fork above: more of its branches follow */
};

static void put_indent(const struct drawing *drawing)
{
    fprintf(drawing->page->out, "%*s", drawing->margin, "");
    for (int i = 0; i < drawing->depth; i++)
        fprintf(drawing->page->out, "%-*s", STEP, drawing->bars[i] ? "|" : "");
}

static void put_name(const struct drawing *drawing, const struct branch *branch)
{
    page_function(drawing->page, &drawing->page->model->functions.at[branch->function],
                  drawing->margin + drawing->depth * STEP);
    fputc('\n', drawing->page->out);
}

static size_t count_shown(const struct drawing *drawing, const struct branches *branches)
{
    size_t count = 0;

    while (count < branches->list.count &&
           figure_percent(branches->list.at[count].weight, drawing->whole) >=
               drawing->page->options->graph.threshold)
        count++;
    return count;
}

static void put_fork(struct drawing *drawing, const struct branches *branches, uint64_t parent);

/* Frames that carry all of a branch's weight stand beneath it with no share of their own. */
static void put_below(struct drawing *drawing, const struct branch *branch)
{
    struct branches next = graph_expand(drawing->graph, branch);

    while (next.list.count == 1 && next.list.at[0].weight == branch->weight) {
        struct branches after = graph_expand(drawing->graph, &next.list.at[0]);
        put_indent(drawing);
        put_name(drawing, &next.list.at[0]);
        branches_free(&next);
        next = after;
    }
    put_fork(drawing, &next, branch->weight);
    branches_free(&next);
}

static void put_fork(struct drawing *drawing, const struct branches *branches, uint64_t parent)
{
    const struct page *page = drawing->page;
    size_t count = count_shown(drawing, branches);

    if (count && drawing->depth == MOST_FORKS) {
        put_indent(drawing);
        fputs("...\n", page->out);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const struct branch *branch = &branches->list.at[i];
        put_indent(drawing);
        fputs("|\n", page->out);
        put_indent(drawing);
        fputs(i + 1 < count ? "|--" : " --", page->out);
        figure_put_share(page->out, page->options->colour, 0,
                         figure_percent(branch->weight,
                                        page->options->graph.relative ? parent : drawing->whole));
        fputs("--", page->out);
        drawing->bars[drawing->depth++] = i + 1 < count;
        put_name(drawing, branch);
        put_below(drawing, branch);
        drawing->depth--;
    }
}

void page_graph(const struct page *page, struct graph *graph, const struct row *row)
{
    const struct sampled_event *event = &page->model->events.at[graph->event];
    struct drawing drawing = {page, graph, event->weight + event->gap, .margin = MARGIN};
    struct branches roots = graph_roots(graph, row);
    uint64_t weight = 0;

    VEC_EACH (root, &roots.list)
        weight += root->weight;
    if (roots.list.count == 1) {
        fprintf(page->out, "%*s|\n%*s---", MARGIN, "", MARGIN, "");
        drawing.margin += TRUNK;
        put_name(&drawing, &roots.list.at[0]);
        put_below(&drawing, &roots.list.at[0]);
    } else {
        put_fork(&drawing, &roots, weight);
    }
    fputc('\n', page->out);
    branches_free(&roots);
}
