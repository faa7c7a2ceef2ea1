#include "report/model/neighbours.h"

struct search {
    const struct model *model;
    const struct call_tree *tree;
    uint32_t function;
    uint64_t *totals;
    struct neighbours *found;
    int *open_callers, *open_callees; /* how many such calls the walk is inside */
};

static void step(struct search *search, uint32_t call, int direction)
{
    uint32_t parent = search->tree->calls.at[call].parent;

    if (!parent)
        return;

    uint32_t caller = calls_function(search->tree, search->model, parent);
    uint32_t callee = calls_function(search->tree, search->model, call);
    uint64_t weight = direction > 0 ? search->totals[call] : 0;
    if (callee == search->function) {
        search->found->callers[caller] += search->open_callers[caller] ? 0 : weight;
        search->open_callers[caller] += direction;
    }
    if (caller == search->function) {
        search->found->callees[callee] += search->open_callees[callee] ? 0 : weight;
        search->open_callees[callee] += direction;
    }
}

static void enter(void *context, uint32_t call)
{
    step(context, call, 1);
}

static void leave(void *context, uint32_t call)
{
    step(context, call, -1);
}

void neighbours_find(struct neighbours *neighbours, const struct model *model,
                     const struct call_tree *tree, uint32_t function, uint32_t event)
{
    size_t count = model->functions.count;
    struct search search = {model,
                            tree,
                            function,
                            calls_weigh(tree, model, event, true),
                            neighbours,
                            memory_zeroed(count, sizeof(int)),
                            memory_zeroed(count, sizeof(int))};

    neighbours->callers = memory_zeroed(count, sizeof *neighbours->callers);
    neighbours->callees = memory_zeroed(count, sizeof *neighbours->callees);
    calls_visit(tree, enter, leave, &search);
    free(search.totals);
    free(search.open_callers);
    free(search.open_callees);
}

void neighbours_free(struct neighbours *neighbours)
{
    free(neighbours->callers);
    free(neighbours->callees);
}
