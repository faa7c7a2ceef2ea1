#include "runtime/hotspot_find.h"

#include "runtime/sigsafe/jit/hotspot_layout.h"
#include "runtime/sigsafe/kernel/signal_set.h"
#include "runtime/sigsafe/unwind/module.h"
#include "runtime/symbol.h"

enum { WORD = sizeof(uintptr_t) };

/* A row with no member asks for the size of the type. */
static const struct wanted {
    char type[24], member[24];
    uint8_t field, size;
} wanted[] = {
    {"CodeHeap", "_memory", HEAP_MEMORY, WORD},
    {"CodeHeap", "_segmap", HEAP_SEGMENT_MAP, WORD},
    {"CodeHeap", "_log2_segment_size", HEAP_SEGMENT_BITS, 4},
    {"VirtualSpace", "_low", SPACE_LOW, WORD},
    {"VirtualSpace", "_high", SPACE_HIGH, WORD},
    {"HeapBlock::Header", "_used", BLOCK_USED, 1},
    {"CodeBlob", "_name", BLOB_NAME, WORD},
    {"CodeBlob", "_size", BLOB_SIZE, 4},
    {"CodeBlob", "_frame_size", BLOB_FRAME_SIZE, 4},
    {"CodeBlob", "_frame_complete_offset", BLOB_FRAME_COMPLETE, 4},
    {"CodeBlob", "_code_begin", BLOB_CODE, WORD},
    {"CodeBlob", "_code_offset", BLOB_CODE_OFFSET, 4},
    {"CodeBlob", "_data_offset", BLOB_DATA_OFFSET, 4},
    {"CodeBlob", "_mutable_data", BLOB_MUTABLE_DATA, WORD},
    {"CodeBlob", "_relocation_size", BLOB_RELOCATION_SIZE, 4},
    {"CompiledMethod", "_method", NMETHOD_METHOD, WORD},
    {"CompiledMethod", "_scopes_data_begin", NMETHOD_SCOPES, WORD},
    {"nmethod", "_method", NMETHOD_METHOD, WORD},
    {"nmethod", "_compile_id", NMETHOD_ID, 4},
    {"nmethod", "_immutable_data", NMETHOD_IMMUTABLE_DATA, WORD},
    {"nmethod", "_scopes_pcs_offset", NMETHOD_PCS_OFFSET, 4},
    {"nmethod", "_dependencies_offset", NMETHOD_PCS_END_OFFSET, 4},
    {"nmethod", "_scopes_data_offset", NMETHOD_SCOPES_OFFSET, 4},
    {"nmethod", "_metadata_offset", NMETHOD_METADATA_OFFSET, 4},
    {"Method", "_constMethod", METHOD_CONSTANT_PART, WORD},
    {"ConstMethod", "_constants", CONSTANT_PART_POOL, WORD},
    {"ConstMethod", "_name_index", CONSTANT_PART_NAME, 2},
    {"ConstantPool", "_pool_holder", POOL_CLASS, WORD},
    {"ConstantPool", "", POOL_SIZE, WORD},
    {"Klass", "_name", CLASS_NAME, WORD},
    {"Symbol", "_length", SYMBOL_LENGTH, 2},
    {"Symbol", "_body", SYMBOL_BODY, 1},
    {"CodeCache", "_heap", CACHE_HEAP, WORD},
    {"CodeCache", "_heaps", CACHE_HEAPS, WORD},
    {"GenericGrowableArray", "_len", ARRAY_LENGTH, 4},
    {"GrowableArrayBase", "_len", ARRAY_LENGTH, 4},
    {"GrowableArray<int>", "_data", ARRAY_DATA, WORD},
    {"JVMFlag", "flags", FLAG_TABLE, WORD},
    {"JVMFlag", "numFlags", FLAG_COUNT, WORD},
    {"JVMFlag", "", FLAG_SIZE, WORD},
    {"JVMFlag", "_name", FLAG_NAME, WORD},
    {"JVMFlag", "_addr", FLAG_VALUE, WORD},
};

static uintptr_t word_at(uintptr_t address)
{
    return *(const uintptr_t *)as_pointer(address);
}

static const char *text_at(uintptr_t address)
{
    return word_at(address) ? as_pointer(word_at(address)) : "";
}

static uintptr_t exported(const struct link_map *library, const char *name)
{
    const uintptr_t *value = symbol_in(library, name);
    return value ? *value : 0;
}

static void learn(const char *type, const char *member, const char *member_type, uintptr_t offset)
{
    /* Some fields have become narrower over the versions, and Java 8 has the short name. */
    bool is_narrow = strcmp(member_type, "u2") == 0 || strstr(member_type, "int16_t");
    type = strcmp(type, "Flag") == 0 ? "JVMFlag" : type;
    for (const struct wanted *row = wanted; row < wanted + COUNT_OF(wanted); row++) {
        if (*type == *row->type && strcmp(type, row->type) == 0 &&
            strcmp(member, row->member) == 0) {
            hotspot.field[row->field].offset = offset;
            hotspot.field[row->field].size = is_narrow ? sizeof(uint16_t) : row->size;
        }
    }
}

static void learn_members(const struct link_map *library)
{
    uintptr_t stride = exported(library, "gHotSpotVMStructEntryArrayStride");
    uintptr_t type = exported(library, "gHotSpotVMStructEntryTypeNameOffset");
    uintptr_t member = exported(library, "gHotSpotVMStructEntryFieldNameOffset");
    uintptr_t member_type = exported(library, "gHotSpotVMStructEntryTypeStringOffset");
    uintptr_t offset = exported(library, "gHotSpotVMStructEntryOffsetOffset");
    uintptr_t address = exported(library, "gHotSpotVMStructEntryAddressOffset");
    for (uintptr_t at = exported(library, "gHotSpotVMStructs"); stride && at && *text_at(at + type);
         at += stride) /* A member has either an offset or an address. */
        learn(text_at(at + type), text_at(at + member), text_at(at + member_type),
              word_at(at + offset) + word_at(at + address));
}

static void learn_types(const struct link_map *library)
{
    uintptr_t stride = exported(library, "gHotSpotVMTypeEntryArrayStride");
    uintptr_t type = exported(library, "gHotSpotVMTypeEntryTypeNameOffset");
    uintptr_t size = exported(library, "gHotSpotVMTypeEntrySizeOffset");
    for (uintptr_t at = exported(library, "gHotSpotVMTypes"); stride && at && *text_at(at + type);
         at += stride)
        learn(text_at(at + type), "", "", word_at(at + size));
}

static bool learn_layout(const struct module *module)
{
    const struct link_map *library = module->map;
    learn_members(library);
    learn_types(library);
    for (enum hotspot_field field = 0; field < HOTSPOT_NEEDED; field++)
        if (!hotspot_has(field))
            return false;
    uintptr_t any_text = word_at(exported(library, "gHotSpotVMStructs") +
                                 exported(library, "gHotSpotVMStructEntryTypeNameOffset"));
    hotspot.texts = module_segment_at(module, any_text, 1, PF_R);
    return true;
}

static bool *find_switch(const char *name)
{
    if (!hotspot_has(FLAG_SIZE) || !hotspot_has(FLAG_NAME))
        return nullptr;
    uintptr_t flag = hotspot_get(0, FLAG_TABLE);
    for (size_t left = flag ? hotspot_get(0, FLAG_COUNT) : 0; left; left--) {
        if (strcmp(text_at(flag + hotspot.field[FLAG_NAME].offset), name) == 0)
            return as_pointer(hotspot_get(flag, FLAG_VALUE));
        flag += hotspot.field[FLAG_SIZE].offset;
    }
    return nullptr;
}

/* Returns how many there are: none until the JVM has made its code cache. */
static size_t find_heaps(void)
{
    hotspot.heaps[0] = hotspot_get(0, CACHE_HEAP);
    if (hotspot.heaps[0])
        return 1;
    uintptr_t list = hotspot_has(ARRAY_DATA) ? hotspot_get(0, CACHE_HEAPS) : 0;
    size_t count = list ? MIN(hotspot_get(list, ARRAY_LENGTH), HOTSPOT_MAX_HEAPS) : 0;
    for (size_t i = 0; i < count; i++)
        hotspot.heaps[i] = word_at(hotspot_get(list, ARRAY_DATA) + i * WORD);
    return count;
}

static const struct module *jvm_at(void *routine)
{
    signal_set mask = signals_block();
    const struct module *module = module_find((uintptr_t)routine);
    signals_restore(mask);
    const char *name = module ? strrchr(module->name, '/') : nullptr;
    return name && strcmp(name, "/libjvm.so") == 0 ? module : nullptr;
}

void hotspot_find(void *routine, bool may_change)
{
    static atomic_bool is_taken;
    static _Atomic(void *) last_other;
    if (is_taken || routine == last_other)
        return;
    const struct module *module = jvm_at(routine);
    if (!module)
        last_other = routine;
    if (!module || atomic_exchange(&is_taken, true) || !learn_layout(module))
        return;
    bool *everywhere = find_switch("DebugNonSafepoints");
    if (everywhere && may_change)
        *everywhere = true;
    hotspot.describes_everywhere = everywhere && *everywhere;
    hotspot.heap_count = find_heaps();
    is_taken = hotspot.heap_count;
}
