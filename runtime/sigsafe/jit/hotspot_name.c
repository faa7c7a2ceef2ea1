/* Names a JVM's methods and stubs. */
#include "runtime/sigsafe/jit/code_reader.h"
#include "runtime/sigsafe/jit/code_record.h"
#include "runtime/sigsafe/jit/hotspot.h"
#include "runtime/sigsafe/jit/hotspot_layout.h"
#include "runtime/sigsafe/kernel/clock.h"
#include "runtime/sigsafe/kernel/memory.h"

/* A method's frame is its address, under a few bits of its name and a flag. The bits tell it from
 * a method that takes its place once its class is unloaded. */
enum { ADDRESS_BITS = 48, NAME_BITS = 7, FRAME_BITS = ADDRESS_BITS + NAME_BITS + 1 };
#define ADDRESS_MASK ((UINT64_C(1) << ADDRESS_BITS) - 1)
#define FRAME_MASK ((UINT64_C(1) << FRAME_BITS) - 1)
constexpr uint64_t IS_METHOD = UINT64_C(1) << (FRAME_BITS - 1);

enum { TABLE_BITS = 13 };

static _Atomic uint64_t checked[1 << TABLE_BITS]; /* frames, under the round of their check */
static THREAD_LOCAL uint32_t lookups;
static _Atomic uint64_t round_now;

struct method_name {
    struct piece holder, name;
};

static uintptr_t follow(uintptr_t object, enum hotspot_field field)
{
    bool is_sound =
        object && object % sizeof(uint32_t) == 0 &&
        memory_probe_bytes(object + hotspot.field[field].offset, hotspot.field[field].size);
    return is_sound ? hotspot_get(object, field) : 0;
}

/* Returns no bytes unless they could be a name. */
static struct piece text_of(uintptr_t symbol)
{
    size_t size = follow(symbol, SYMBOL_LENGTH);
    uintptr_t body = symbol + hotspot.field[SYMBOL_BODY].offset;
    size = MIN(size, CODE_NAME_MAX / 2 - 1);
    if (!size || !memory_probe_bytes(body, size) || memchr(as_pointer(body), '\0', size))
        return (struct piece){};
    return (struct piece){as_pointer(body), size};
}

static bool read_name(uintptr_t method, struct method_name *found)
{
    uintptr_t constant_part = follow(method, METHOD_CONSTANT_PART);
    uintptr_t pool = follow(constant_part, CONSTANT_PART_POOL);
    found->holder = text_of(follow(follow(pool, POOL_CLASS), CLASS_NAME));
    uintptr_t slot = pool + hotspot.field[POOL_SIZE].offset +
                     follow(constant_part, CONSTANT_PART_NAME) * sizeof(uintptr_t);
    if (!found->holder.size || slot % sizeof slot || !memory_probe_bytes(slot, sizeof slot))
        return false;
    found->name = text_of(*(const uintptr_t *)as_pointer(slot));
    return found->name.size;
}

/* A check takes a dozen system calls, so it holds for a second or so. */
static uint64_t round_of_checks(void)
{
    enum { ROUND_NS_BITS = 30, LOOKUPS_FOR_A_CLOCK = 64 };
    if (lookups++ % LOOKUPS_FOR_A_CLOCK == 0)
        atomic_store_explicit(&round_now, clock_monotonic() >> ROUND_NS_BITS << FRAME_BITS,
                              memory_order_relaxed);
    return atomic_load_explicit(&round_now, memory_order_relaxed);
}

uintptr_t hotspot_method_frame(uintptr_t method)
{
    _Atomic uint64_t *slot = &checked[hash_to_bits(method, TABLE_BITS)];
    uint64_t entry = atomic_load_explicit(slot, memory_order_relaxed), round = round_of_checks();
    if ((entry & ADDRESS_MASK) == method && (entry & ~FRAME_MASK) == round)
        return entry & FRAME_MASK;
    struct method_name found;
    if (!read_name(method, &found))
        return 0;
    uint64_t hash = (uintptr_t)found.holder.data * HASH_FACTOR + (uintptr_t)found.name.data;
    uintptr_t frame = IS_METHOD | hash_to_bits(hash, NAME_BITS) << ADDRESS_BITS | method;
    atomic_store_explicit(slot, round | frame, memory_order_relaxed);
    return frame;
}

/* Writes package.Class.method, and returns its length. */
static size_t write_method(char *name, uintptr_t method)
{
    struct method_name found;
    if (!read_name(method, &found))
        return 0;
    const char *holder = found.holder.data;
    for (size_t i = 0; i < found.holder.size; i++)
        name[i] = (char)(holder[i] == '/' ? '.' : holder[i]);
    name[found.holder.size] = '.';
    memcpy(name + found.holder.size + 1, found.name.data, found.name.size);
    return found.holder.size + 1 + found.name.size;
}

static size_t write_stub(char *name, const struct blob *blob)
{
    enum { LONGEST = 128 };
    uintptr_t text = hotspot_get(blob->address, BLOB_NAME);
    if (!memory_probe_bytes(text, LONGEST))
        return 0;
    const char *nul = memchr(memcpy(name, as_pointer(text), LONGEST), '\0', LONGEST);
    return nul ? (size_t)(nul - name) : LONGEST;
}

bool hotspot_record(struct stream *stream, uintptr_t frame)
{
    struct blob blob = {.extent = {frame, frame + 1}, .method = frame & ADDRESS_MASK};
    if (!hotspot.heap_count || !(frame & IS_METHOD || hotspot_find_blob(frame, &blob)))
        return false;
    if (!code_record_is_new(blob.extent.start * HASH_FACTOR + blob.method))
        return true;
    char name[CODE_NAME_MAX];
    size_t length = blob.method ? write_method(name, blob.method) : write_stub(name, &blob);
    struct format_code code = {clock_monotonic(), blob.extent.start,
                               blob.extent.end - blob.extent.start, 0};
    if (length)
        code_record(stream, &code, name, length);
    return true;
}
