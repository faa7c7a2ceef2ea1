/* The callers or the callees of one row of a table, as a tree that is worked out as it is read. */
#ifndef PMUSHIM_REPORT_MODEL_GRAPH_H
#define PMUSHIM_REPORT_MODEL_GRAPH_H

#include "report/model/table.h"

enum graph_kind {
    GRAPH_CALLEES,      /* from the row down, sharing out its total */
    GRAPH_CALLERS,      /* from the row up, sharing out its total */
    GRAPH_SELF_CALLERS, /* from the row up, sharing out its self weight */
    GRAPH_SELF_PATHS,   /* from the roots down to the row, sharing out its self weight */
};

struct graph {
    const struct model *model;
    enum graph_kind kind;
    uint32_t event;
    struct call_tree tree; /* with the gaps */
    uint64_t *weights;   /* of each call: its total, or its own for the kinds that share that out */
    uint32_t *calls;     /* row by row, those that its weight lies in */
    uint32_t *starts;    /* of each row's calls, and of the end */
    uint64_t *leading;   /* for GRAPH_SELF_PATHS: the row's weight under each call */
    VEC(uint32_t) led;   /* the calls where that is not 0 */
    uint32_t *branch_of; /* for each function, 1 + its branch while twigs are merged; else 0 */
};

struct twig {
    uint32_t function, call;
    uint64_t weight;
};

/* One function at one place in the tree: all the calls that merge there. */
struct branch {
    uint32_t function;
    uint64_t weight;
    struct twig *twigs;
    size_t twig_count;
};

/* Siblings, heaviest first. Their twigs last until branches_free. */
struct branches {
    VEC(struct branch) list;
    VEC(struct twig) twigs;
};

void graph_open(struct graph *graph, const struct model *model, const struct table *table,
                enum graph_kind kind, uint32_t event);
void graph_close(struct graph *graph);

/* Begins a row's tree, and ends that of the row before. */
struct branches graph_roots(struct graph *graph, const struct row *row);
struct branches graph_expand(const struct graph *graph, const struct branch *branch);
void branches_free(struct branches *branches);

#endif
