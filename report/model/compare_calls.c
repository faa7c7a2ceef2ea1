/* Merges two runs' call trees. */
#include "report/model/compare.h"

struct merger {
    struct call_tree *tree;
    struct map children; /* a call and a function to any child but the one that came with it */
};

static uint32_t child_of(struct merger *merger, uint32_t parent, uint32_t function)
{
    struct call_tree *tree = merger->tree;
    uint32_t fresh = (uint32_t)tree->calls.count, child = parent + 1;

    if (child != fresh &&
        (tree->calls.at[child].parent != parent || tree->calls.at[child].frame != function))
        child = map_intern(&merger->children, map_pair(parent, function), fresh);
    if (child == fresh) {
        struct call call = {parent, 0, tree->calls.at[parent].first_child, function, 0};
        tree->calls.at[parent].first_child = child;
        VEC_PUSH(&tree->calls, call);
    }
    return child;
}

static void add_run(struct merger *merger, const struct model *model, const uint32_t *matches,
                    uint32_t *of_tally)
{
    struct call_tree own;

    calls_build(&own, model, 0, true);

    uint32_t *merged = memory_zeroed(own.calls.count, sizeof *merged);
    for (size_t i = 1; i < own.calls.count; i++)
        merged[i] = child_of(merger, merged[own.calls.at[i].parent],
                             matches[calls_function(&own, model, i)]);
    for (size_t i = 0; i < own.tallies; i++)
        of_tally[i] = merged[own.of_tally[i]];
    free(merged);
    calls_free(&own);
}

void comparison_calls(const struct comparison *comparison, struct call_tree *tree)
{
    const struct model *before = comparison->models[BEFORE], *after = comparison->models[AFTER];
    size_t earlier = before->tallies.count + before->gaps.count;
    struct merger merger = {.tree = tree};

    *tree = (struct call_tree){.tallies = earlier + after->tallies.count + after->gaps.count};
    tree->of_tally = memory_zeroed(tree->tallies, sizeof *tree->of_tally);
    VEC_PUSH(&tree->calls, (struct call){});
    add_run(&merger, after, comparison->matches[AFTER], tree->of_tally + earlier);
    add_run(&merger, before, comparison->matches[BEFORE], tree->of_tally);
    map_free(&merger.children);
}
