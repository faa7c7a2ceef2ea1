/* Two runs side by side, in absolute units, with functions matched by name. */
#ifndef PMUSHIM_REPORT_MODEL_COMPARE_H
#define PMUSHIM_REPORT_MODEL_COMPARE_H

#include "report/model/calls.h"
#include "report/model/count.h"

enum side { BEFORE, AFTER, SIDES };

/* A difference counts as real beyond this many standard deviations. */
constexpr int NOISE_DEVIATIONS = 3;

struct change {
    uint64_t value[SIDES];
    double noise; /* the largest difference that chance alone explains */
};

static inline double change_difference(const struct change *change)
{
    return (double)change->value[AFTER] - (double)change->value[BEFORE];
}

bool change_is_real(const struct change *change);

/* An event that both runs sampled. */
struct compared_event {
    const struct sampled_event *of[SIDES];
    double period[SIDES]; /* what one sample weighs, averaged by weight */
    struct change whole;
};

struct compared_counter {
    const struct counter *counter;
    struct count count[SIDES];
    const char *problem; /* why the counts cannot be compared, or nullptr */
    struct change change;
};

struct compared_function {
    const char *name;
    const struct module *module; /* one of those that have a function of this name */
    uint8_t kind;                /* enum function_kind */
    bool selected;
};

struct comparison {
    const struct model *models[SIDES];
    VEC(struct compared_event) events;
    VEC(struct compared_counter) counters;
    VEC(struct compared_function) functions;
    uint32_t *matches[SIDES]; /* from each run's functions to those */
    struct weight *weights;   /* for each of those, each event and each side */
    VEC(char *) notes;
    struct pool names;
};

/* The models are named, and must outlast the comparison. */
void comparison_build(struct comparison *comparison, const struct model *before,
                      const struct model *after);
void comparison_free(struct comparison *comparison);

/* The noise between two weights of an event is this times the root of their sum. */
double comparison_noise_factor(const struct compared_event *event);

struct change comparison_function(const struct comparison *comparison, size_t function,
                                  size_t event, bool total);

/* Both runs' stacks. A call's frame is an index into the comparison's functions, and the tallies
 * are those of the earlier run and then those of the later, each with its gaps. */
void comparison_calls(const struct comparison *comparison, struct call_tree *tree);

/* The model's own index of an event. */
static inline uint32_t comparison_event(const struct comparison *comparison, size_t event,
                                        enum side side)
{
    return (uint32_t)(comparison->events.at[event].of[side] - comparison->models[side]->events.at);
}

/* For compare.c: fills functions and matches. */
void comparison_match_functions(struct comparison *comparison);

#endif
