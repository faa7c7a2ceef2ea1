#include "report/model/table.h"

#include <string.h>

/* Sums are made on the model's own nodes. Merging those into calls first would take more time and
 * memory than all the rest of a report. */

enum { AHEAD = 16 }; /* tallies, whose nodes are fetched into the cache */

/* A node in the part of the tree that one owner's tallies of one event reach. */
struct link {
    uint32_t first_child;  /* or 0 */
    uint32_t next_sibling; /* NO_INDEX for the last; 0 while it is no part */
    uint64_t self;
};

/* What the frames of one number have to do with the present owner. */
struct slot {
    uint32_t row, owner; /* row is valid if owner is 1 + the present one */
    uint32_t open;       /* how many such frames the walk is inside */
};

/* Neighbouring tallies of one owner. */
struct stretch {
    uint32_t owner;
    size_t first, end;
};

struct summing {
    struct table *table;
    const struct model *model;
    uint32_t owner, event;
    struct owners owners;
    struct link *links; /* for each node; all zeroes between walks */
    uint64_t *samples;  /* for each location; the same */
    struct slot *slots; /* for each frame number */
    VEC(struct stretch) stretches;
    uint64_t totals[MODEL_MAX_DEPTH + 1]; /* of the nodes that the walk is inside */
};

struct ordering {
    const struct model *model;
    bool by_total;
};

static void link_tally(struct summing *summing, const struct tally *tally)
{
    const struct node *nodes = summing->model->nodes.at;
    struct link *links = summing->links;

    links[tally->node].self += tally->weight;
    summing->samples[nodes[tally->node].location] += tally->samples;
    for (uint32_t node = tally->node; node && !links[node].next_sibling;
         node = nodes[node].parent) {
        struct link *parent = &links[nodes[node].parent];
        links[node].next_sibling = parent->first_child ? parent->first_child : NO_INDEX;
        parent->first_child = node;
    }
}

static void add_row(struct summing *summing, uint32_t frame, struct slot *slot)
{
    struct table *table = summing->table;
    struct owner_key owner = owners_at(&summing->owners, summing->owner);

    *slot = (struct slot){(uint32_t)table->rows.count, summing->owner + 1, 0};
    VEC_PUSH(&table->rows,
             (struct row){frame, owner.thread, owner.region, summing->owner, slot->row, nullptr});
    for (size_t i = 0; i < summing->model->events.count; i++)
        VEC_PUSH(&table->weights, (struct weight){});
}

static void enter_node(struct summing *summing, const struct location *location)
{
    for (uint32_t i = 0; i < location->frame_count; i++) {
        uint32_t frame = location->first_frame + i, number = summing->table->frame_numbers[frame];
        if (number == NO_INDEX)
            continue;
        if (summing->slots[number].owner != summing->owner + 1)
            add_row(summing, frame, &summing->slots[number]);
        summing->slots[number].open++;
    }
}

static void leave_node(struct summing *summing, uint32_t index, uint64_t self, uint64_t total)
{
    const struct location *location = &summing->model->locations.at[index];

    for (uint32_t i = 0; i < location->frame_count; i++) {
        uint32_t number = summing->table->frame_numbers[location->first_frame + i];
        if (number == NO_INDEX)
            continue;

        struct slot *slot = &summing->slots[number];
        struct weight *sum =
            &summing->table->weights.at[slot->row * summing->model->events.count + summing->event];
        sum->total += --slot->open ? 0 : total;
        if (i == location->frame_count - 1) {
            sum->self += self;
            sum->samples += summing->samples[index];
        }
    }
    summing->samples[index] = 0;
}

/* Sums the nodes that are linked, and unlinks them. */
static void walk_links(struct summing *summing)
{
    const struct model *model = summing->model;
    struct link *links = summing->links;
    uint64_t *total = summing->totals;

    for (uint32_t node = links[0].first_child; node;) {
        enter_node(summing, &model->locations.at[model->nodes.at[node].location]);
        *++total = links[node].self;

        uint32_t next = links[node].first_child;
        for (; !next && node; node = model->nodes.at[node].parent) {
            leave_node(summing, model->nodes.at[node].location, links[node].self, *total);
            total--;
            *total += total[1]; /* NOLINT(*ArrayBound): each node left was entered. */
            next = links[node].next_sibling == NO_INDEX ? 0 : links[node].next_sibling;
            links[node] = (struct link){};
        }
        node = next;
    }
    links[0] = (struct link){};
}

static int by_owner(const void *left, const void *right)
{
    const struct stretch *a = left, *b = right;

    return a->owner != b->owner ? ORDER(a->owner, b->owner) : ORDER(a->first, b->first);
}

static void find_stretches(struct summing *summing, unsigned keys)
{
    const struct model *model = summing->model;
    struct owners *owners = &summing->owners;

    owners_open(owners, model, keys);
    for (size_t i = 0, end, count = model->tallies.count + model->gaps.count; i < count; i = end) {
        uint32_t owner = owners_number(owners, calls_tally(model, i));
        for (end = keys & KEYS_OF_OWNER ? i + 1 : count;
             end < count && owners_number(owners, calls_tally(model, end)) == owner;)
            end++;
        VEC_PUSH(&summing->stretches, (struct stretch){owner, i, end});
    }
    VEC_SORT(&summing->stretches, by_owner);
}

static void link_stretch(struct summing *summing, const struct stretch *stretch)
{
    const struct model *model = summing->model;

    for (size_t i = stretch->first; i < stretch->end; i++) {
        uint32_t later = calls_tally(model, i + AHEAD < stretch->end ? i + AHEAD : i)->node;
        __builtin_prefetch(&summing->links[later]);
        __builtin_prefetch(&model->nodes.at[later]);
        if (calls_tally(model, i)->event == summing->event)
            link_tally(summing, calls_tally(model, i));
    }
}

static void sum_owner(struct summing *summing, const struct stretch *first,
                      const struct stretch *end)
{
    const struct model *model = summing->model;

    summing->owner = first->owner;
    for (summing->event = 0; summing->event < model->events.count; summing->event++) {
        for (const struct stretch *stretch = first; stretch < end; stretch++)
            link_stretch(summing, stretch);
        walk_links(summing);
    }
}

static void sum_rows(struct table *table, const struct model *model, size_t numbers)
{
    struct summing summing = {
        .table = table,
        .model = model,
        .links = memory_zeroed(model->nodes.count, sizeof *summing.links),
        .samples = memory_zeroed(model->locations.count, sizeof *summing.samples),
        .slots = memory_zeroed(numbers, sizeof *summing.slots),
    };

    find_stretches(&summing, table->keys);
    for (size_t i = 0, end = 0; i < summing.stretches.count; i = end) {
        while (end < summing.stretches.count &&
               summing.stretches.at[end].owner == summing.stretches.at[i].owner)
            end++;
        sum_owner(&summing, summing.stretches.at + i, summing.stretches.at + end);
    }
    VEC_EACH (row, &table->rows)
        row->weights = &table->weights.at[row->number * model->events.count];
    free(summing.links);
    free(summing.samples);
    free(summing.slots);
    free(summing.stretches.at);
    owners_close(&summing.owners);
}

void table_build(struct table *table, const struct model *model, unsigned keys)
{
    *table = (struct table){.keys = keys, .frame_numbers = calls_number_frames(model, keys)};
    for (size_t i = 0; i < model->frames.count; i++)
        if (!model->functions.at[model->frames.at[i].function].selected)
            table->frame_numbers[i] = NO_INDEX;
    sum_rows(table, model, model->functions.count + model->frames.count);
}

void table_build_merged(struct table *table, const struct model *model, const uint32_t *groups,
                        size_t count)
{
    *table = (struct table){.keys = KEY_SYM,
                            .frame_numbers = memory_zeroed(model->frames.count, sizeof *groups)};
    for (size_t i = 0; i < model->frames.count; i++)
        table->frame_numbers[i] = groups[model->frames.at[i].function];
    sum_rows(table, model, count);
}

static int heaviest_first(const void *left, const void *right, void *context)
{
    const struct ordering *ordering = context;
    const struct row *a = left, *b = right;

    for (int pass = 0; pass < 2; pass++) {
        for (size_t event = 0; event < ordering->model->events.count; event++) {
            const struct weight *x = &a->weights[event], *y = &b->weights[event];
            int order =
                ordering->by_total == !pass ? ORDER(y->total, x->total) : ORDER(y->self, x->self);
            if (order)
                return order;
        }
    }

    const struct model *model = ordering->model;
    const struct function *f = table_function(model, a), *g = table_function(model, b);
    int order = strcmp(f->name, g->name);
    if (!order)
        order = strcmp(model->modules.at[f->module].name, model->modules.at[g->module].name);
    return order ? order : ORDER(a->number, b->number);
}

void table_sort(struct table *table, const struct model *model, bool by_total)
{
    if (table->rows.count)
        qsort_r(table->rows.at, table->rows.count, sizeof *table->rows.at, heaviest_first,
                &(struct ordering){model, by_total});
}

void table_free(struct table *table)
{
    free(table->rows.at);
    free(table->frame_numbers);
    free(table->weights.at);
    *table = (struct table){};
}
