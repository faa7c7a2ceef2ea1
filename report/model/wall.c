#include "report/model/wall.h"

#include "report/model/timeline.h"

struct summer {
    struct wall *wall;
    uint64_t by_state[STATE_END];
};

bool wall_was_sampled(const struct model *model)
{
    VEC_EACH (event, &model->events)
        if (event->flags & EVENT_WALL && event->weight)
            return true;
    return false;
}

static void add(void *context, const struct tally *sample, unsigned state, uint64_t)
{
    struct summer *summer = context;

    summer->by_state[state] += sample->weight;
    summer->wall->total.of[state_class(state)] += sample->weight;
    summer->wall->threads[sample->thread].of[state_class(state)] += sample->weight;
}

static int longest_first(const void *left, const void *right)
{
    const struct wall_share *a = left, *b = right;

    return a->time != b->time ? ORDER(b->time, a->time) : ORDER(a->state, b->state);
}

void wall_sum(struct wall *wall, const struct model *model)
{
    struct summer summer = {.wall = wall};

    *wall = (struct wall){.threads = memory_zeroed(model->threads.count, sizeof *wall->threads)};
    timeline_visit(model, &(struct timeline_visitor){.wall_sample = add, .context = &summer});
    for (unsigned state = 0; state < STATE_END; state++)
        if (summer.by_state[state] && state_class(state) == CLASS_BLOCKED)
            VEC_PUSH(&wall->blocked, (struct wall_share){state, summer.by_state[state]});
    VEC_SORT(&wall->blocked, longest_first);
}

void wall_free(struct wall *wall)
{
    free(wall->threads);
    free(wall->blocked.at);
}
