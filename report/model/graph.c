#include "report/model/graph.h"

struct lister {
    uint32_t *row_of_call; /* a row's number, or NO_INDEX where the filters leave the call out */
    bool *nested;          /* for each call: another of its row is above it */
    uint32_t *open;        /* for each row, how many of its calls the walk is inside */
};

static bool shares_total(const struct graph *graph)
{
    return graph->kind == GRAPH_CALLEES || graph->kind == GRAPH_CALLERS;
}

static void enter_call(void *context, uint32_t call)
{
    struct lister *lister = context;
    uint32_t row = lister->row_of_call[call];

    if (row != NO_INDEX)
        lister->nested[call] = lister->open[row]++ > 0;
}

static void leave_call(void *context, uint32_t call)
{
    struct lister *lister = context;
    uint32_t row = lister->row_of_call[call];

    if (row != NO_INDEX)
        lister->open[row]--;
}

/* A counting sort. */
static void sort_calls(struct graph *graph, const uint32_t *row_of_call, size_t rows)
{
    uint32_t *starts = graph->starts = memory_zeroed(rows + 1, sizeof *starts);

    for (uint32_t call = 1; call < graph->tree.calls.count; call++)
        if (row_of_call[call] != NO_INDEX)
            starts[row_of_call[call]]++;
    for (size_t row = 0; row < rows; row++)
        starts[row + 1] += starts[row];
    graph->calls = memory_zeroed(starts[rows], sizeof *graph->calls);
    for (uint32_t call = 1; call < graph->tree.calls.count; call++)
        if (row_of_call[call] != NO_INDEX)
            graph->calls[--starts[row_of_call[call]]] = call;
}

static void list_calls(struct graph *graph, const struct table *table)
{
    const struct call_tree *tree = &graph->tree;
    struct lister lister = {memory_zeroed(tree->calls.count, sizeof *lister.row_of_call),
                            memory_zeroed(tree->calls.count, sizeof *lister.nested),
                            memory_zeroed(table->rows.count, sizeof *lister.open)};
    struct map rows = {};

    VEC_EACH (row, &table->rows)
        map_intern(&rows, map_pair(row->owner, table->frame_numbers[row->frame]), row->number);
    for (uint32_t i = 1; i < tree->calls.count; i++) {
        const struct call *call = &tree->calls.at[i];
        lister.row_of_call[i] =
            map_find(&rows, map_pair(call->owner, table->frame_numbers[call->frame]));
    }
    map_free(&rows);
    /* The total of a recursive call is already in that of the outermost. */
    if (shares_total(graph))
        calls_visit(tree, enter_call, leave_call, &lister);
    for (uint32_t call = 1; call < tree->calls.count; call++)
        if (lister.nested[call] || !graph->weights[call])
            lister.row_of_call[call] = NO_INDEX;
    sort_calls(graph, lister.row_of_call, table->rows.count);
    free(lister.nested);
    free(lister.row_of_call);
    free(lister.open);
}

void graph_open(struct graph *graph, const struct model *model, const struct table *table,
                enum graph_kind kind, uint32_t event)
{
    *graph = (struct graph){.model = model, .kind = kind, .event = event};
    calls_build(&graph->tree, model, table->keys, true);
    graph->weights = calls_weigh(&graph->tree, model, event, shares_total(graph));
    graph->branch_of = memory_zeroed(model->functions.count, sizeof *graph->branch_of);
    list_calls(graph, table);
    if (kind == GRAPH_SELF_PATHS)
        graph->leading = memory_zeroed(graph->tree.calls.count, sizeof *graph->leading);
}

void graph_close(struct graph *graph)
{
    calls_free(&graph->tree);
    free(graph->weights);
    free(graph->calls);
    free(graph->starts);
    free(graph->leading);
    free(graph->led.at);
    free(graph->branch_of);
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
                 graph->kind == GRAPH_SELF_PATHS ? graph->leading[call] : graph->weights[call]);
}

static int heaviest_first(const void *left, const void *right)
{
    const struct branch *a = left, *b = right;

    return a->weight != b->weight ? ORDER(b->weight, a->weight) : ORDER(a->function, b->function);
}

/* Puts the twigs of each branch side by side. */
static void gather_twigs(const struct graph *graph, struct branches *branches)
{
    struct twig *gathered = memory_resize(nullptr, branches->twigs.count, sizeof *gathered),
                *end = gathered;

    VEC_EACH (branch, &branches->list)
        branch->twigs = end += branch->twig_count;
    VEC_EACH (twig, &branches->twigs)
        *--branches->list.at[graph->branch_of[twig->function] - 1].twigs = *twig;
    free(branches->twigs.at);
    branches->twigs.at = gathered;
    branches->twigs.capacity = branches->twigs.count;
}

static struct branches merge(const struct graph *graph, struct branches branches)
{
    VEC_EACH (twig, &branches.twigs) {
        uint32_t *number = &graph->branch_of[twig->function];
        if (!*number || !branches.list.at) {
            VEC_PUSH(&branches.list, (struct branch){.function = twig->function, .twigs = twig});
            *number = (uint32_t)branches.list.count;
        }
        branches.list.at[*number - 1].weight += twig->weight;
        branches.list.at[*number - 1].twig_count++;
    }
    if (branches.list.count > 1)
        gather_twigs(graph, &branches);
    VEC_EACH (branch, &branches.list)
        graph->branch_of[branch->function] = 0;
    VEC_SORT(&branches.list, heaviest_first);
    return branches;
}

/* Adds the weight of a call to the path that leads to it. */
static void mark_path(struct graph *graph, uint32_t call)
{
    for (uint32_t above = call; above; above = graph->tree.calls.at[above].parent) {
        if (!graph->leading[above])
            VEC_PUSH(&graph->led, above);
        graph->leading[above] += graph->weights[call];
    }
}

struct branches graph_roots(struct graph *graph, const struct row *row)
{
    struct branches branches = {};

    while (graph->led.count)
        graph->leading[graph->led.at[--graph->led.count]] = 0;
    for (uint32_t i = graph->starts[row->number]; i < graph->starts[row->number + 1]; i++) {
        uint32_t call = graph->calls[i];
        if (graph->kind == GRAPH_SELF_PATHS)
            mark_path(graph, call);
        else
            add_twig(graph, &branches, call, graph->weights[call]);
    }
    VEC_EACH (call, &graph->led)
        if (!graph->tree.calls.at[*call].parent)
            add_twig(graph, &branches, *call, graph->leading[*call]);
    return merge(graph, branches);
}

struct branches graph_expand(const struct graph *graph, const struct branch *branch)
{
    bool upward = graph->kind == GRAPH_CALLERS || graph->kind == GRAPH_SELF_CALLERS;
    struct branches branches = {};

    for (size_t i = 0; i < branch->twig_count; i++) {
        const struct twig *twig = &branch->twigs[i];
        if (upward)
            add_twig(graph, &branches, graph->tree.calls.at[twig->call].parent, twig->weight);
        else
            add_children(graph, &branches, twig->call);
    }
    return merge(graph, branches);
}

void branches_free(struct branches *branches)
{
    free(branches->list.at);
    free(branches->twigs.at);
    *branches = (struct branches){};
}
