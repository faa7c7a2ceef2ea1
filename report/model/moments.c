#include "report/model/moments.h"

#include "report/model/timeline.h"

static void keep(void *context, const struct tally *sample, uint64_t time)
{
    VEC_PUSH((struct moments *)context, (struct moment){time, *sample});
}

static int earliest_first(const void *left, const void *right)
{
    const struct moment *a = left, *b = right;

    return a->time != b->time ? ORDER(a->time, b->time) : ORDER(a->sample.thread, b->sample.thread);
}

struct moments moments_collect(const struct model *model)
{
    struct moments moments = {0};

    timeline_visit(model, &(struct timeline_visitor){.sample = keep, .context = &moments});
    VEC_SORT(&moments, earliest_first);
    return moments;
}
