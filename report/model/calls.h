/* The model's stacks merged by function: the tree that flame graphs and tables are made from. */
#ifndef PMUSHIM_REPORT_MODEL_CALLS_H
#define PMUSHIM_REPORT_MODEL_CALLS_H

#include "report/model/model.h"
#include "report/model/weight.h"

/* What tells one row of a table, or one call, from another. */
enum {
    KEY_COMM = 1U << 0,
    KEY_PID = 1U << 1,
    KEY_TID = 1U << 2,
    KEY_DSO = 1U << 3,
    KEY_SYM = 1U << 4,
    KEY_SRCLINE = 1U << 5,
    KEY_RANK = 1U << 6,
    KEY_JOB = 1U << 7,
    KEY_HOST = 1U << 8,
    KEY_LABELS = 1U << 9,
    KEY_REGION = 1U << 10,
    KEYS_OF_PEER = KEY_RANK | KEY_JOB | KEY_HOST | KEY_LABELS,
    KEYS_OF_THREAD = KEY_COMM | KEY_PID | KEY_TID | KEYS_OF_PEER,
    KEYS_OF_OWNER = KEYS_OF_THREAD | KEY_REGION,
};

/* Call 0 is the root, which is no frame. A parent comes before its children, and 0 ends a list. */
struct call {
    uint32_t parent, first_child, next_sibling;
    uint32_t frame; /* one of the frames that it merges */
    uint32_t owner; /* see struct owners */
};

struct call_tree {
    VEC(struct call) calls;
    uint32_t *of_tally; /* the call of each; see calls_tally */
    size_t tallies;
    uint32_t *of_node; /* each sampled node's call; nullptr with any of KEYS_OF_OWNER */
};

/* Calls differ by function, and further by any of KEYS_OF_OWNER and KEY_SRCLINE in keys. */
void calls_build(struct call_tree *tree, const struct model *model, unsigned keys, bool with_gaps);
void calls_free(struct call_tree *tree);

/* Returns each call's own weight of an event, or its total, for free(). */
uint64_t *calls_weigh(const struct call_tree *tree, const struct model *model, uint32_t event,
                      bool total);

static inline uint32_t calls_function(const struct call_tree *tree, const struct model *model,
                                      size_t call)
{
    return model->frames.at[tree->calls.at[call].frame].function;
}

/* Numbers the frames so that two have one number if the keys do not tell them apart. For free(). */
uint32_t *calls_number_frames(const struct model *model, unsigned keys);

struct owner_key {
    uint32_t thread, region;
};

/* Numbers what the keys tell apart of the tallies' threads and regions. The numbers depend only on
 * the order in which the tallies are asked about. */
struct owners {
    uint32_t *firsts; /* for each thread, the first of those that the keys do not tell it from */
    bool by_region;
    struct map numbers;
    VEC(struct owner_key) list; /* by_region; else a number is a thread */
};

void owners_open(struct owners *owners, const struct model *model, unsigned keys);
uint32_t owners_number(struct owners *owners, const struct tally *tally);
void owners_close(struct owners *owners);

static inline struct owner_key owners_at(const struct owners *owners, uint32_t number)
{
    return owners->by_region ? owners->list.at[number] : (struct owner_key){number, 0};
}

/* The tallies, and after them the gaps. */
static inline const struct tally *calls_tally(const struct model *model, size_t index)
{
    return index < model->tallies.count ? &model->tallies.at[index]
                                        : &model->gaps.at[index - model->tallies.count];
}

/* Visits each call but the root, depth first: enter before its children and leave after them. */
void calls_visit(const struct call_tree *tree, void (*enter)(void *context, uint32_t call),
                 void (*leave)(void *context, uint32_t call), void *context);

#endif
