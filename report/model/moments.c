#include "report/model/moments.h"

#include "report/model/timeline.h"

static void keep(void *context, const struct tally *sample, uint64_t time)
{
    VEC_PUSH((struct moments *)context, (struct moment){time, *sample});
}

struct moments moments_collect(const struct model *model)
{
    struct moments moments = {};

    timeline_visit(model, &(struct timeline_visitor){.sample = keep, .context = &moments});
    return moments;
}

/* Moments that are in order already, as a thread's are. */
struct row {
    const struct moment *at, *end;
};

static bool is_earlier(const struct moment *a, const struct moment *b)
{
    if (a->time != b->time)
        return a->time < b->time;
    return a->sample.thread != b->sample.thread ? a->sample.thread < b->sample.thread : a < b;
}

static void sift_down(struct row *heap, size_t count, size_t at)
{
    struct row row = heap[at];

    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && is_earlier(heap[child + 1].at, heap[child].at);
        if (is_earlier(row.at, heap[child].at))
            break;
        heap[at] = heap[child];
    }
    heap[at] = row;
}

/* Merging the rows needs no second copy of them, as sorting would. */
void moments_visit(const struct moments *moments,
                   void (*visit)(void *context, const struct moment *moment), void *context)
{
    VEC(struct row) heap = {};

    VEC_EACH (moment, moments) {
        if (!heap.count || is_earlier(moment, moment - 1))
            VEC_PUSH(&heap, (struct row){moment, nullptr});
        heap.at[heap.count - 1].end = moment + 1;
    }
    for (size_t i = heap.count / 2; i--;)
        sift_down(heap.at, heap.count, i);
    while (heap.count) {
        visit(context, heap.at->at++);
        if (heap.at->at == heap.at->end)
            *heap.at = heap.at[--heap.count];
        sift_down(heap.at, heap.count, 0);
    }
    free(heap.at);
}
