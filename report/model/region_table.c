#include "report/model/region_table.h"

#include <string.h>

/* A row, while the table is being made. A parent comes before its children. */
struct draft {
    struct region_row row;
    uint32_t parent, first_child, next_sibling; /* or NO_INDEX */
    uint32_t last_thread;
    uint64_t inside; /* the elapsed time of its children */
};

struct builder {
    const struct model *model;
    bool per_thread;
    VEC(struct draft) drafts;
    struct map known; /* a thread and a region to a draft */
    VEC(uint32_t) missing;
};

bool region_has_counter(const struct counter *counter)
{
    return !(counter->flags & EVENT_MACHINE) && strcmp(counter->name, "duration_time") != 0;
}

/* Adds it and those around it, if need be. Returns nullptr for a region that has no row. The result
 * lasts until the next call. */
static struct draft *draft_of(struct builder *builder, uint32_t thread, uint32_t region)
{
    const struct region *regions = builder->model->regions.list.at;
    uint32_t found = NO_INDEX;

    thread = builder->per_thread ? thread : NO_INDEX;
    for (; region && regions[region].selected; region = regions[region].parent) {
        found = map_find(&builder->known, map_pair(thread, region));
        if (found != NO_INDEX)
            break;
        VEC_PUSH(&builder->missing, region);
    }

    struct draft *draft = found < builder->drafts.count ? &builder->drafts.at[found] : nullptr;
    while (builder->missing.count) {
        region = builder->missing.at[--builder->missing.count];
        struct draft fresh = {{region, thread, .depth = draft ? draft->row.depth + 1 : 0},
                              found,
                              NO_INDEX,
                              NO_INDEX,
                              .last_thread = NO_INDEX};
        found =
            map_intern(&builder->known, map_pair(thread, region), (uint32_t)builder->drafts.count);
        VEC_PUSH(&builder->drafts, fresh);
        draft = &builder->drafts.at[builder->drafts.count - 1];
    }
    return draft;
}

static void add_counts(struct count *counts, const struct model *model,
                       const struct region_total *total)
{
    struct thread part = model->threads.at[total->thread];

    part.flags = THREAD_FINAL;
    part.usage = total->usage;
    part.cells = total->cells;
    part.cell_count = (uint16_t)total->cell_count;
    for (size_t i = 0; i < model->counters.count; i++)
        if (region_has_counter(&model->counters.at[i]))
            count_add_part(&counts[i], model, &model->counters.at[i], &part,
                           !(total->flags & REGION_NO_USAGE));
}

static void add_total(struct builder *builder, const struct region_total *total)
{
    struct draft *draft = draft_of(builder, total->thread, total->region);

    if (!draft)
        return;
    draft->row.threads += draft->last_thread != total->thread;
    draft->last_thread = total->thread;
    draft->row.open += (total->flags & REGION_OPEN) != 0;
    draft->row.calls += total->calls;
    draft->row.elapsed += total->elapsed;
    add_counts(draft->row.counts, builder->model, total);
}

static void add_samples(struct builder *builder)
{
    uint32_t event = model_main_event(builder->model);

    VEC_EACH (tally, &builder->model->tallies) {
        struct draft *draft =
            tally->event == event ? draft_of(builder, tally->thread, tally->region) : nullptr;
        if (draft) {
            draft->row.samples += tally->samples;
            draft->row.weight += tally->weight;
        }
    }
}

static void sum_outwards(struct builder *builder)
{
    for (size_t i = builder->drafts.count; i--;) {
        struct draft *draft = &builder->drafts.at[i];
        uint64_t elapsed = draft->row.elapsed;
        draft->row.self = elapsed > draft->inside ? elapsed - draft->inside : 0;
        if (draft->parent == NO_INDEX)
            continue;

        struct draft *parent = &builder->drafts.at[draft->parent];
        parent->inside += elapsed;
        parent->row.samples += draft->row.samples;
        parent->row.weight += draft->row.weight;
    }
}

static int last_first(const void *left, const void *right)
{
    const struct region_row *a = &(*(struct draft *const *)left)->row;
    const struct region_row *b = &(*(struct draft *const *)right)->row;

    if (a->thread != b->thread)
        return ORDER(b->thread, a->thread);
    return a->elapsed != b->elapsed ? ORDER(a->elapsed, b->elapsed) : ORDER(b->region, a->region);
}

/* Returns the first of those with no parent. */
static uint32_t link_in_order(struct builder *builder)
{
    struct draft *drafts = builder->drafts.at;
    VEC(struct draft *) order = {};
    uint32_t first = NO_INDEX;

    VEC_EACH (draft, &builder->drafts)
        VEC_PUSH(&order, draft);
    VEC_SORT(&order, last_first);
    VEC_EACH (each, &order) {
        struct draft *draft = *each;
        uint32_t *head = draft->parent == NO_INDEX ? &first : &drafts[draft->parent].first_child;
        draft->next_sibling = *head;
        *head = (uint32_t)(draft - drafts);
    }
    free(order.at);
    return first;
}

static void list_rows(struct region_table *table, const struct draft *drafts, uint32_t at)
{
    while (at != NO_INDEX) {
        VEC_PUSH(&table->rows, drafts[at].row);
        uint32_t next = drafts[at].first_child;
        for (; next == NO_INDEX && at != NO_INDEX; at = drafts[at].parent)
            next = drafts[at].next_sibling;
        at = next;
    }
}

void region_table_build(struct region_table *table, const struct model *model, bool per_thread)
{
    struct builder builder = {.model = model, .per_thread = per_thread};

    *table = (struct region_table){};
    if (!model->regions.list.count)
        return;
    VEC_EACH (total, &model->regions.totals)
        draft_of(&builder, total->thread, total->region);
    add_samples(&builder);
    table->counts =
        memory_zeroed(builder.drafts.count * model->counters.count, sizeof *table->counts);
    for (size_t i = 0; i < builder.drafts.count; i++)
        builder.drafts.at[i].row.counts = &table->counts[i * model->counters.count];
    VEC_EACH (total, &model->regions.totals)
        add_total(&builder, total);
    sum_outwards(&builder);
    list_rows(table, builder.drafts.at, link_in_order(&builder));
    map_free(&builder.known);
    free(builder.drafts.at);
    free(builder.missing.at);
}

void region_table_free(struct region_table *table)
{
    free(table->rows.at);
    free(table->counts);
}
