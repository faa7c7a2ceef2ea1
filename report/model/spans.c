#include "report/model/spans.h"

#include <string.h>

#include "include/units.h"
#include "report/model/timeline.h"

const char *const span_words[STATE_CLASSES] = {"running", "preempted", "blocked"};

struct cutter {
    const struct model *model;
    span_visitor *visit;
    void *context;
    struct open_span {
        struct thread_span span;
        bool is_begun, is_known;
    } *open; /* for each thread */
};

static void finish(const struct cutter *cutter, const struct open_span *open, uint64_t until)
{
    const struct filter *filter = &cutter->model->filter;
    struct thread_span span = open->span;

    span.from = span.from > filter->from ? span.from : filter->from;
    span.until = filter->until && filter->until < until ? filter->until : until;
    if (open->is_known && span.from < span.until)
        cutter->visit(cutter->context, &span);
}

static void take_switch(const struct cutter *cutter, uint32_t thread, uint64_t word,
                        uint64_t origin)
{
    static const uint16_t kinds[] = {[SWITCH_IN] = CLASS_ON_CPU,
                                     [SWITCH_OUT] = CLASS_BLOCKED,
                                     [SWITCH_PREEMPTED] = CLASS_WAITING};
    struct open_span *open = &cutter->open[thread];
    unsigned kind = word & ((1U << SWITCH_CPU_SHIFT) - 1);
    uint16_t cpu = (uint16_t)word >> SWITCH_CPU_SHIFT;
    uint64_t time = origin + (word >> SWITCH_TIME_SHIFT) * NS_PER_US;

    if (open->span.cpu == SPAN_NO_CPU)
        open->span.cpu = cpu;
    /* Switches in and out take turns, unless one is missing. */
    if (kind != SWITCH_LOSS && (kind == SWITCH_IN) != (open->span.kind == CLASS_ON_CPU))
        finish(cutter, open, time);
    open->is_known = kind != SWITCH_LOSS;
    if (open->is_known)
        open->span = (struct thread_span){time, 0, thread, kinds[kind], cpu};
}

static void take_record(void *context, uint32_t thread, const struct record *record,
                        uint64_t origin)
{
    const struct cutter *cutter = context;
    struct open_span *open = &cutter->open[thread];
    const struct thread *whole = &cutter->model->threads.at[thread];
    uint64_t word;

    if (record->type == RECORD_SCHED && record->sched.flags & SCHED_HAS_SWITCHES && !open->is_begun)
        *open = (struct open_span){{whole->started, 0, thread, CLASS_ON_CPU, SPAN_NO_CPU},
                                   true,
                                   !(whole->flags & THREAD_CONTINUED)};
    for (size_t i = 0; record->type == RECORD_SWITCHES && i < record->switches.count; i++) {
        memcpy(&word, record->switches.words + i * sizeof word, sizeof word);
        take_switch(cutter, thread, word, origin);
    }
}

void spans_visit(const struct model *model, span_visitor *visit, void *context)
{
    struct cutter cutter = {model, visit, context,
                            memory_zeroed(model->threads.count, sizeof *cutter.open)};

    timeline_visit(model, &(struct timeline_visitor){.sched = take_record, .context = &cutter});
    for (size_t i = 0; i < model->threads.count; i++)
        finish(&cutter, &cutter.open[i], model->threads.at[i].ended);
    free(cutter.open);
}
