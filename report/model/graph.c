#include "report/model/graph.h"

#include <string.h>

struct nesting {
    struct graph *graph;
    uint32_t *open; /* for each row, how many of its calls the walk is inside */
};

static void enter_call(void *context, uint32_t call)
{
    struct nesting *nesting = context;
    uint32_t row = nesting->graph->row_of_call[call];

    if (row != NO_INDEX)
        nesting->graph->nested[call] = nesting->open[row]++ > 0;
}

static void leave_call(void *context, uint32_t call)
{
    struct nesting *nesting = context;
    uint32_t row = nesting->graph->row_of_call[call];

    if (row != NO_INDEX)
        nesting->open[row]--;
}

static void find_nested(struct graph *graph, size_t rows)
{
    struct nesting nesting = {graph, memory_zeroed(rows, sizeof *nesting.open)};

    graph->nested = memory_zeroed(graph->tree.calls.count, sizeof *graph->nested);
    calls_visit(&graph->tree, enter_call, leave_call, &nesting);
    free(nesting.open);
}

void graph_open(struct graph *graph, const struct model *model, const struct table *table,
                enum graph_kind kind, uint32_t event)
{
    struct map rows = {0};

    *graph = (struct graph){.model = model, .kind = kind, .event = event};
    calls_build(&graph->tree, model, table->keys, true);

    size_t calls = graph->tree.calls.count;
    graph->row_of_call = memory_zeroed(calls, sizeof *graph->row_of_call);
    graph->first_call = memory_zeroed(table->rows.count, sizeof *graph->first_call);
    graph->next_call = memory_zeroed(calls, sizeof *graph->next_call);
    graph->leading = memory_zeroed(kind == GRAPH_SELF_PATHS ? calls : 0, sizeof *graph->leading);
    VEC_EACH (row, &table->rows)
        map_intern(&rows, map_pair(row->owner, table->frame_numbers[row->frame]), row->number);
    for (uint32_t call = 1; call < calls; call++) {
        const struct call *at = &graph->tree.calls.at[call];
        uint32_t row = map_find(&rows, map_pair(at->owner, table->frame_numbers[at->frame]));
        graph->row_of_call[call] = row;
        if (row != NO_INDEX) {
            graph->next_call[call] = graph->first_call[row];
            graph->first_call[row] = call;
        }
    }
    map_free(&rows);
    find_nested(graph, table->rows.count);
}

void graph_close(struct graph *graph)
{
    calls_free(&graph->tree);
    free(graph->row_of_call);
    free(graph->first_call);
    free(graph->next_call);
    free(graph->nested);
    free(graph->leading);
}

static void add_twig(const struct graph *graph, struct branches *branches, uint32_t call,
                     uint64_t weight)
{
    if (call && weight)
        VEC_PUSH(&branches->twigs,
                 (struct twig){calls_function(&graph->tree, graph->model, call), call, weight});
}

static void add_children(const struct graph *graph, struct branches *branches, uint32_t parent)
{
    const struct call_tree *tree = &graph->tree;

    for (uint32_t call = tree->calls.at[parent].first_child; call;
         call = tree->calls.at[call].next_sibling)
        add_twig(graph, branches, call,
                 graph->kind == GRAPH_SELF_PATHS ? graph->leading[call]
                                                 : calls_weight(tree, call, graph->event)->total);
}

static int by_function(const void *left, const void *right)
{
    return ORDER(((const struct twig *)left)->function, ((const struct twig *)right)->function);
}

static int heaviest_first(const void *left, const void *right)
{
    const struct branch *a = left, *b = right;

    return a->weight != b->weight ? ORDER(b->weight, a->weight) : ORDER(a->function, b->function);
}

static struct branches merge(struct branches branches)
{
    VEC_SORT(&branches.twigs, by_function);
    VEC_EACH (twig, &branches.twigs) {
        if (!branches.list.count || twig[-1].function != twig->function)
            VEC_PUSH(&branches.list, (struct branch){.function = twig->function, .twigs = twig});
        struct branch *branch = &branches.list.at[branches.list.count - 1];
        branch->weight += twig->weight;
        branch->twig_count++;
    }
    VEC_SORT(&branches.list, heaviest_first);
    return branches;
}

static void mark_paths(struct graph *graph, const struct row *row)
{
    const struct call_tree *tree = &graph->tree;

    memset(graph->leading, 0, tree->calls.count * sizeof *graph->leading);
    for (uint32_t call = graph->first_call[row->number]; call; call = graph->next_call[call]) {
        uint64_t self = calls_weight(tree, call, graph->event)->self;
        for (uint32_t above = call; above && self; above = tree->calls.at[above].parent)
            graph->leading[above] += self;
    }
}

struct branches graph_roots(struct graph *graph, const struct row *row)
{
    struct branches branches = {0};

    if (graph->kind == GRAPH_SELF_PATHS) {
        mark_paths(graph, row);
        add_children(graph, &branches, 0);
        return merge(branches);
    }
    for (uint32_t call = graph->first_call[row->number]; call; call = graph->next_call[call]) {
        const struct weight *weight = calls_weight(&graph->tree, call, graph->event);
        if (graph->kind == GRAPH_SELF_CALLERS)
            add_twig(graph, &branches, call, weight->self);
        else if (!graph->nested[call])
            add_twig(graph, &branches, call, weight->total);
    }
    return merge(branches);
}

struct branches graph_expand(const struct graph *graph, const struct branch *branch)
{
    bool upward = graph->kind == GRAPH_CALLERS || graph->kind == GRAPH_SELF_CALLERS;
    struct branches branches = {0};

    for (size_t i = 0; i < branch->twig_count; i++) {
        const struct twig *twig = &branch->twigs[i];
        if (upward)
            add_twig(graph, &branches, graph->tree.calls.at[twig->call].parent, twig->weight);
        else
            add_children(graph, &branches, twig->call);
    }
    return merge(branches);
}

void branches_free(struct branches *branches)
{
    free(branches->list.at);
    free(branches->twigs.at);
    *branches = (struct branches){0};
}
