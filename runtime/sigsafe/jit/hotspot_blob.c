/* Finds the blob that holds an address. The code cache never gives memory back, so all that lies
 * within its bounds can be read, even while the JVM is changing it. */
#include "runtime/sigsafe/jit/hotspot.h"
#include "runtime/sigsafe/jit/hotspot_layout.h"

enum { FREE_SEGMENT = 0xff, LARGEST_HEADER = 512, LARGEST_FRAME_WORDS = 1 << 17 };

struct hotspot_layout hotspot;

static struct range committed(uintptr_t heap, enum hotspot_field space)
{
    uintptr_t address = heap + hotspot.field[space].offset;
    return (struct range){hotspot_get(address, SPACE_LOW), hotspot_get(address, SPACE_HIGH)};
}

/* The heap has a byte for each segment, which says how far to go back towards its block's start. */
static uintptr_t find_in_heap(uintptr_t heap, struct range memory, uintptr_t address)
{
    struct range map = committed(heap, HEAP_SEGMENT_MAP);
    uintptr_t bits = hotspot_get(heap, HEAP_SEGMENT_BITS);
    size_t segment = (address - memory.start) >> bits;
    if (!range_holds(map, map.start + segment, 1))
        return 0;
    for (size_t back; (back = *(const volatile uint8_t *)as_pointer(map.start + segment));) {
        if (back == FREE_SEGMENT || back > segment)
            return 0;
        segment -= back;
    }
    uintptr_t block = memory.start + (segment << bits);
    if (!hotspot_get(block, BLOCK_USED))
        return 0;
    return align_up(block + hotspot.field[BLOCK_USED].offset + 1, sizeof(uintptr_t));
}

static bool is_named(uintptr_t name, const char *text, size_t size)
{
    return range_holds(hotspot.texts, name, size) && memcmp(as_pointer(name), text, size) == 0;
}

#define IS_NAMED(name, text) is_named(name, text, sizeof(text))

static void describe(struct blob *blob)
{
    uintptr_t at = blob->address, name = hotspot_get(at, BLOB_NAME);
    uintptr_t words = hotspot_get(at, BLOB_FRAME_SIZE);
    blob->code = hotspot_has(BLOB_CODE) ? hotspot_get(at, BLOB_CODE)
                                        : at + hotspot_get(at, BLOB_CODE_OFFSET);
    blob->frame_complete = blob->code + hotspot_get(at, BLOB_FRAME_COMPLETE);
    blob->frame_size = words >= 2 && words < LARGEST_FRAME_WORDS ? words * sizeof(uintptr_t) : 0;
    if (IS_NAMED(name, "nmethod") || IS_NAMED(name, "native nmethod"))
        blob->method = hotspot_get(at, NMETHOD_METHOD);
    else
        blob->is_interpreter = IS_NAMED(name, "Interpreter");
}

bool hotspot_find_blob(uintptr_t address, struct blob *blob)
{
    /* Acquire: pairs with the store that ends the search for the layout. */
    size_t count = atomic_load_explicit(&hotspot.heap_count, memory_order_acquire);
    for (size_t i = 0; i < count; i++) {
        struct range memory = committed(hotspot.heaps[i], HEAP_MEMORY);
        if (!range_holds(memory, address, 1))
            continue;
        uintptr_t at = find_in_heap(hotspot.heaps[i], memory, address);
        if (!range_holds(memory, at, LARGEST_HEADER))
            return false;
        *blob = (struct blob){at, .extent = {at, MIN(at + hotspot_get(at, BLOB_SIZE), memory.end)}};
        describe(blob);
        return blob->code > at && address >= blob->code && address < blob->extent.end;
    }
    return false;
}
