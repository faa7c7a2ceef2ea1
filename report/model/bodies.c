#include <string.h>

#include "report/model/listing.h"

/* A name such as operator[] or pair<a, b> is no pattern, so whole names are tried first. */
static bool *choose_functions(const struct model *model, const char *name)
{
    bool *chosen = memory_zeroed(model->functions.count, sizeof *chosen), any = false;

    for (size_t i = 0; name && i < model->functions.count; i++)
        any |= chosen[i] = strcmp(model->functions.at[i].name, name) == 0;
    for (size_t i = 0; i < model->functions.count; i++) {
        const struct function *function = &model->functions.at[i];
        chosen[i] = (any ? chosen[i] : filter_matches(name, function->name)) &&
                    function->selected && function->module != MODEL_MODULE_MARKS;
    }
    return chosen;
}

static void group_locations(struct bodies *bodies, const struct model *model, const bool *chosen)
{
    struct pool keys = {};

    for (size_t i = 0; i < model->locations.count; i++) {
        const struct location *location = &model->locations.at[i];
        uint32_t function = model->frames.at[location->first_frame].function;
        uint64_t start = location->size ? location->start : 0;
        uint64_t key[] = {function, start};
        uint32_t number = bodies->of_location[i] = pool_number(&keys, key, sizeof key);
        if (number == bodies->list.count)
            VEC_PUSH(&bodies->list, (struct body){.number = number,
                                                  .module = NO_INDEX,
                                                  .function = function,
                                                  .start = start,
                                                  .size = location->size});
        /* NOLINTBEGIN(*NullDereference): the list has an item for each key. */
        for (size_t frame = 0; frame < location->frame_count; frame++)
            if (chosen[model->frames.at[location->first_frame + frame].function])
                bodies->list.at[number].module = location->module;
        /* NOLINTEND(*NullDereference) */
    }
    pool_free(&keys);
}

static void add_weight(struct weight *sum, const struct tally *tally, bool leaf)
{
    sum->total += tally->weight;
    sum->self += leaf ? tally->weight : 0;
    sum->samples += leaf ? tally->samples : 0;
}

/* A stack counts once in a body, at its innermost place there, so the lines add up to the body. */
static void weigh(struct bodies *bodies, const struct model *model, uint32_t event)
{
    const struct tally **counted = memory_zeroed(bodies->list.count, sizeof(struct tally *));

    VEC_EACH (tally, &model->tallies) {
        for (uint32_t node = tally->node; node && tally->event == event;
             node = model->nodes.at[node].parent) {
            uint32_t location = model->nodes.at[node].location;
            uint32_t body = bodies->of_location[location];
            /* NOLINTNEXTLINE(*NullDereference): each location has a body. */
            if (bodies->list.at[body].module == NO_INDEX || counted[body] == tally)
                continue;
            counted[body] = tally;
            add_weight(&bodies->list.at[body].weight, tally, node == tally->node);
            add_weight(&bodies->weights[location], tally, node == tally->node);
        }
    }
    free(counted);
}

static int heaviest_first(const void *left, const void *right)
{
    const struct body *a = left, *b = right;
    int self = ORDER(b->weight.self, a->weight.self);
    int total = ORDER(b->weight.total, a->weight.total);

    return self ? self : total ? total : ORDER(a->number, b->number);
}

void bodies_find(struct bodies *bodies, const struct model *model, uint32_t event, const char *name)
{
    bool *chosen = choose_functions(model, name);

    *bodies = (struct bodies){
        .of_location = memory_zeroed(model->locations.count, sizeof *bodies->of_location),
        .weights = memory_zeroed(model->locations.count, sizeof *bodies->weights),
    };
    group_locations(bodies, model, chosen);
    weigh(bodies, model, event);
    VEC_SORT(&bodies->list, heaviest_first);
    while (bodies->list.count && !bodies->list.at[bodies->list.count - 1].weight.total)
        bodies->list.count--;
    free(chosen);
}

void bodies_free(struct bodies *bodies)
{
    free(bodies->list.at);
    free(bodies->of_location);
    free(bodies->weights);
}
