#include "runtime/sigsafe/store/stack_tree.h"

#include "runtime/sigsafe/jit/jit.h"
#include "runtime/sigsafe/store/module_record.h"
#include "runtime/sigsafe/store/store.h"

enum { CACHE_BITS = 15, LONGEST_NUMBER = 10, LONGEST_FRAME = 5 + LONGEST_NUMBER };

constexpr uint64_t HASH_FACTOR_INVERSE = 0xf1de83e19937733d;

/* The nodes that were stored lately, by the hash of their whole path. All streams share the cache
 * without a lock: an entry torn by two writers fails its check. To forget a node costs only space.
 */
static struct entry {
    _Atomic uint64_t check, node;
} cache[1 << CACHE_BITS];

static uint64_t path_extend(uint64_t path, uintptr_t frame)
{
    path = (path ^ frame) * HASH_FACTOR;
    return path << 32 | path >> 32;
}

/* The inverse, so that a search can start from the leaf, where it nearly always ends. */
static uint64_t path_shorten(uint64_t path, uintptr_t frame)
{
    return ((path << 32 | path >> 32) * HASH_FACTOR_INVERSE) ^ frame;
}

/* A node belongs to one stream of one file, and to the modules that were loaded at the time. */
static uint64_t path_of_root(const struct stream *stream)
{
    uint64_t path = path_extend(path_extend(HASH_FACTOR, stream->id), store_epoch());
    return path_extend(path, module_generation());
}

static uint64_t recall(uint64_t path)
{
    struct entry *entry = &cache[hash_to_bits(path, CACHE_BITS)];
    uint64_t node = atomic_load_explicit(&entry->node, memory_order_relaxed);
    return (atomic_load_explicit(&entry->check, memory_order_relaxed) ^ node) == path ? node : 0;
}

static void remember(uint64_t path, uint64_t node)
{
    struct entry *entry = &cache[hash_to_bits(path, CACHE_BITS)];
    atomic_store_explicit(&entry->node, node, memory_order_relaxed);
    atomic_store_explicit(&entry->check, path ^ node, memory_order_relaxed);
}

static uint8_t *put_number(uint8_t *at, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        *at++ = (uint8_t)(number | 0x80);
    *at++ = (uint8_t)number;
    return at;
}

static bool is_kernel(uintptr_t frame)
{
    return (intptr_t)frame < 0;
}

static struct module *module_of(uintptr_t frame)
{
    return frame < FRAME_FIRST_ADDRESS || is_kernel(frame) ? nullptr : module_find(frame);
}

static uint8_t *put_frame(uint8_t *at, uintptr_t frame)
{
    const struct module *module = module_of(frame);
    if (module)
        return put_number(put_number(at, module->id), frame - module->bias);
    if (is_kernel(frame))
        return put_number(put_number(at, MODULE_KERNEL), ~frame);
    return put_number(put_number(at, frame < FRAME_FIRST_ADDRESS ? MODULE_MARK : MODULE_NONE),
                      frame);
}

static bool record_modules(struct stream *stream, const uintptr_t *frames, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct module *module = module_of(frames[i]);
        if (module && !module_record(module, stream))
            return false;
        if (!module && frames[i] >= FRAME_FIRST_ADDRESS && !is_kernel(frames[i]))
            jit_name_frame(stream, frames[i]);
    }
    return true;
}

bool stack_tree_add_sample(struct stream *stream, const struct sample *sample)
{
    const uintptr_t *frames = sample->frames;
    uint64_t path = path_of_root(stream);
    for (size_t i = sample->depth; i > 0; i--)
        path = path_extend(path, frames[i - 1]);

    uint64_t node = 0;
    size_t fresh = 0;
    while (fresh < sample->depth && (node = recall(path)) == 0)
        path = path_shorten(path, frames[fresh++]);
    if (fresh && sample->is_unheld)
        return stack_tree_add_sample(stream,
                                     &(struct sample){sample->event, sample->time, sample->weight,
                                                      &(uintptr_t){MARK_CUT_BUSY}, .depth = 1});
    if (!record_modules(stream, frames, fresh))
        return false;
    uint8_t *tag = stream_reserve(stream, 1 + 4 * LONGEST_NUMBER + fresh * LONGEST_FRAME);
    if (!tag)
        return false;

    uint64_t elapsed = minus_or_zero(sample->time / NS_PER_US, stream->time_us);
    stream->time_us += elapsed;
    *tag = (uint8_t)(RECORD_SAMPLE | sample->event);
    uint8_t *at = put_number(put_number(tag + 1, elapsed), node);
    if (sample->weight != stream->weight[sample->event]) {
        *tag |= SAMPLE_WEIGHT;
        at = put_number(at, stream->weight[sample->event] = sample->weight);
    }
    if (fresh) {
        *tag |= SAMPLE_FRAMES;
        at = put_number(at, fresh);
    }
    while (fresh--) {
        at = put_frame(at, frames[fresh]);
        path = path_extend(path, frames[fresh]);
        remember(path, ++stream->nodes);
    }
    stream_publish(stream, at);
    if (jit_was_met)
        jit_follow(stream, sample->time);
    return true;
}
