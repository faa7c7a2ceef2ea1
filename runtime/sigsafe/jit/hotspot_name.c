/* Names a JVM's methods and stubs. */
#include "runtime/sigsafe/jit/code_reader.h"
#include "runtime/sigsafe/jit/code_record.h"
#include "runtime/sigsafe/jit/hotspot.h"
#include "runtime/sigsafe/jit/hotspot_layout.h"
#include "runtime/sigsafe/jit/peek.h"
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

/* A doubtful address may lead anywhere, even to memory that another thread is about to unmap. */
static bool fetch(uintptr_t address, void *buffer, size_t size, bool is_doubtful)
{
    if (is_doubtful)
        return peek_bytes(nullptr, address, buffer, size);
    return memory_probe_bytes(address, size) && memcpy(buffer, as_pointer(address), size);
}

static uintptr_t follow(uintptr_t object, enum hotspot_field field, bool is_doubtful)
{
    uintptr_t value = 0;
    bool is_sound =
        object && object % sizeof(uint32_t) == 0 && hotspot.field[field].size <= sizeof value &&
        fetch(object + hotspot.field[field].offset, &value, hotspot.field[field].size, is_doubtful);
    return is_sound ? value : 0;
}

/* Returns no bytes unless they could be a name. */
static struct piece text_of(uintptr_t symbol, bool is_doubtful)
{
    char text[CODE_NAME_MAX / 2 - 1];
    size_t size = follow(symbol, SYMBOL_LENGTH, is_doubtful);
    uintptr_t body = symbol + hotspot.field[SYMBOL_BODY].offset;
    size = MIN(size, sizeof text);
    if (!size || !fetch(body, text, size, is_doubtful) || memchr(text, '\0', size))
        return (struct piece){};
    return (struct piece){as_pointer(body), size};
}

static bool read_name(uintptr_t method, struct method_name *found, bool is_doubtful)
{
    uintptr_t constant_part = follow(method, METHOD_CONSTANT_PART, is_doubtful);
    uintptr_t pool = follow(constant_part, CONSTANT_PART_POOL, is_doubtful);
    uintptr_t holder = follow(pool, POOL_CLASS, is_doubtful), name;
    found->holder = text_of(follow(holder, CLASS_NAME, is_doubtful), is_doubtful);
    uintptr_t slot = pool + hotspot.field[POOL_SIZE].offset +
                     follow(constant_part, CONSTANT_PART_NAME, is_doubtful) * sizeof name;
    if (!found->holder.size || slot % sizeof slot || !fetch(slot, &name, sizeof name, is_doubtful))
        return false;
    found->name = text_of(name, is_doubtful);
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

uintptr_t hotspot_method_frame(uintptr_t method, bool is_from_stack)
{
    _Atomic uint64_t *slot = &checked[hash_to_bits(method, TABLE_BITS)];
    uint64_t entry = atomic_load_explicit(slot, memory_order_relaxed), round = round_of_checks();
    if ((entry & ADDRESS_MASK) == method && (entry & ~FRAME_MASK) == round)
        return entry & FRAME_MASK;
    struct method_name found;
    if (!read_name(method, &found, is_from_stack && (entry & ADDRESS_MASK) != method))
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
    if (!read_name(method, &found, false))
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
