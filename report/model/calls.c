#include "report/model/calls.h"

struct builder {
    struct call_tree *tree;
    const struct model *model;
    uint32_t *frame_numbers;
    struct map tops;     /* an owner and a frame number to a child of the root */
    struct map children; /* a call and a frame number to a call */
    uint32_t *known_for; /* for each node, 1 + the owner that of_node holds for; or nullptr */
    uint32_t path[MODEL_MAX_DEPTH];
};

uint32_t *calls_number_frames(const struct model *model, unsigned keys)
{
    uint32_t *numbers = memory_zeroed(model->frames.count, sizeof *numbers);
    struct pool pool = {};

    for (size_t i = 0; i < model->frames.count; i++) {
        const struct frame *frame = &model->frames.at[i];
        const struct function *function = &model->functions.at[frame->function];
        bool by_line = keys & KEY_SRCLINE && frame->file;
        /* What is no code has no module and no line to be known by. */
        bool by_function = keys & KEY_SYM || (keys & KEY_SRCLINE && !by_line) ||
                           (keys & KEY_DSO && function->module == MODEL_MODULE_MARKS);
        uint64_t key[] = {
            keys & KEY_DSO ? (uintptr_t)model->modules.at[function->module].name : 0,
            by_function ? frame->function : NO_INDEX,
            by_line ? (uintptr_t)frame->file : 0,
            by_line ? frame->line : 0,
        };
        numbers[i] = by_function && !by_line
                         ? frame->function
                         : (uint32_t)model->functions.count + pool_number(&pool, key, sizeof key);
    }
    pool_free(&pool);
    return numbers;
}

static uint32_t number_owner(struct pool *pool, const struct model *model,
                             const struct thread *thread, unsigned keys)
{
    const struct process *process = &model->processes.at[thread->process];
    uint64_t key[] = {
        keys & KEY_COMM ? (uintptr_t)thread->name : 0,
        keys & (KEY_PID | KEY_TID | KEY_HOST) ? (uintptr_t)process->host : 0,
        keys & (KEY_RANK | KEY_JOB) ? (uintptr_t)process->peer.job : 0,
        keys & KEY_RANK ? process->peer.rank : 0,
        keys & KEY_LABELS ? (uintptr_t)process->peer.labels : 0,
        keys & (KEY_PID | KEY_TID) ? process->pid : 0,
        keys & (KEY_PID | KEY_TID) ? (uintptr_t)process->command : 0,
        keys & KEY_TID ? map_pair(thread->kind, thread->tid) : 0,
    };

    return pool_number(pool, key, sizeof key);
}

static uint32_t *find_firsts(const struct model *model, unsigned keys)
{
    uint32_t *owners = memory_zeroed(model->threads.count, sizeof *owners);
    VEC(uint32_t) firsts = {};
    struct pool pool = {};

    for (uint32_t i = 0; keys & KEYS_OF_THREAD && i < model->threads.count; i++) {
        uint32_t number = number_owner(&pool, model, &model->threads.at[i], keys);
        if (!firsts.at || number == firsts.count)
            VEC_PUSH(&firsts, i);
        owners[i] = firsts.at[number];
    }
    pool_free(&pool);
    free(firsts.at);
    return owners;
}

void owners_open(struct owners *owners, const struct model *model, unsigned keys)
{
    *owners = (struct owners){find_firsts(model, keys), .by_region = keys & KEY_REGION};
}

uint32_t owners_number(struct owners *owners, const struct tally *tally)
{
    uint32_t thread = owners->firsts[tally->thread], fresh = (uint32_t)owners->list.count;

    if (!owners->by_region)
        return thread;

    uint32_t number = map_intern(&owners->numbers, map_pair(thread, tally->region), fresh);
    if (number == fresh)
        VEC_PUSH(&owners->list, (struct owner_key){thread, tally->region});
    return number;
}

void owners_close(struct owners *owners)
{
    free(owners->firsts);
    free(owners->list.at);
    map_free(&owners->numbers);
}

/* Most calls have one child at most, so the first is kept out of the hash table. */
static uint32_t child_of(struct builder *builder, uint32_t parent, uint32_t frame, uint32_t owner)
{
    struct call_tree *tree = builder->tree;
    uint32_t fresh = (uint32_t)tree->calls.count, number = builder->frame_numbers[frame];
    uint32_t first = tree->calls.at[parent].first_child, child = first;

    if (!first)
        child = fresh;
    else if (builder->frame_numbers[tree->calls.at[first].frame] != number ||
             tree->calls.at[first].owner != owner)
        child = map_intern(parent ? &builder->children : &builder->tops,
                           map_pair(parent ? parent : owner, number), fresh);
    if (child == fresh) {
        uint32_t *link =
            first ? &tree->calls.at[first].next_sibling : &tree->calls.at[parent].first_child;
        struct call call = {parent, 0, *link, frame, owner};
        *link = child;
        VEC_PUSH(&tree->calls, call);
    }
    return child;
}

static bool is_known(const struct builder *builder, uint32_t node, uint32_t owner)
{
    return builder->known_for ? builder->known_for[node] == owner + 1
                              : builder->tree->of_node[node] != 0;
}

static uint32_t call_of(struct builder *builder, uint32_t node, uint32_t owner)
{
    const struct model *model = builder->model;
    size_t depth = 0;

    for (; node && !is_known(builder, node, owner); node = model->nodes.at[node].parent)
        builder->path[depth++] = node;

    uint32_t call = builder->tree->of_node[node];
    while (depth) {
        node = builder->path[--depth];
        const struct location *location = &model->locations.at[model->nodes.at[node].location];
        for (uint32_t i = 0; i < location->frame_count; i++)
            call = child_of(builder, call, location->first_frame + i, owner);
        builder->tree->of_node[node] = call;
        if (builder->known_for)
            builder->known_for[node] = owner + 1;
    }
    return call;
}

void calls_build(struct call_tree *tree, const struct model *model, unsigned keys, bool with_gaps)
{
    size_t count = model->tallies.count + (with_gaps ? model->gaps.count : 0);
    struct owners owners;
    struct builder builder = {
        .tree = tree,
        .model = model,
        .frame_numbers = calls_number_frames(model, KEY_SYM | (keys & KEY_SRCLINE)),
        .known_for = keys & KEYS_OF_OWNER
                         ? memory_zeroed(model->nodes.count, sizeof *builder.known_for)
                         : nullptr,
    };

    *tree = (struct call_tree){
        .of_tally = memory_zeroed(count, sizeof *tree->of_tally),
        .tallies = count,
        .of_node = memory_zeroed(model->nodes.count, sizeof *tree->of_node),
    };
    VEC_PUSH(&tree->calls, (struct call){});
    owners_open(&owners, model, keys);
    for (size_t i = 0; i < count; i++) {
        const struct tally *tally = calls_tally(model, i);
        tree->of_tally[i] = call_of(&builder, tally->node, owners_number(&owners, tally));
    }
    map_free(&builder.tops);
    map_free(&builder.children);
    owners_close(&owners);
    free(builder.frame_numbers);
    free(builder.known_for);
    if (keys & KEYS_OF_OWNER) {
        free(tree->of_node);
        tree->of_node = nullptr;
    }
}

uint64_t *calls_weigh(const struct call_tree *tree, const struct model *model, uint32_t event,
                      bool total)
{
    uint64_t *weights = memory_zeroed(tree->calls.count, sizeof *weights);

    for (size_t i = 0; i < tree->tallies; i++)
        if (calls_tally(model, i)->event == event)
            weights[tree->of_tally[i]] += calls_tally(model, i)->weight;
    for (size_t call = tree->calls.count - 1; total && call > 0; call--)
        weights[tree->calls.at[call].parent] += weights[call];
    return weights;
}

void calls_free(struct call_tree *tree)
{
    free(tree->calls.at);
    free(tree->of_tally);
    free(tree->of_node);
    *tree = (struct call_tree){};
}

void calls_visit(const struct call_tree *tree, void (*enter)(void *context, uint32_t call),
                 void (*leave)(void *context, uint32_t call), void *context)
{
    const struct call *calls = tree->calls.at;

    for (uint32_t call = calls[0].first_child; call;) {
        enter(context, call);
        uint32_t next = calls[call].first_child;
        for (; !next && call; call = calls[call].parent) {
            leave(context, call);
            next = calls[call].next_sibling;
        }
        call = next;
    }
}
