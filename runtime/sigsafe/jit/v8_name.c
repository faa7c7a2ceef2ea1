/* Follows a function to its script and its scope, which hold its name and its place. */
#include "runtime/sigsafe/jit/code_record.h"
#include "runtime/sigsafe/jit/v8.h"

/* What has been the same from V8 7 on. Offsets are in words, but for those of strings. */
enum {
    WORD = sizeof(uintptr_t),
    TAG = 1,
    TAG_MASK = 7,
    NO_TYPE = 0xffff,
    SHARED_SCOPE_BEFORE_FLAGS = 4,
    SHARED_SCRIPT_BEFORE_FLAGS = 2,
    DEBUG_INFO_SCRIPT = 3,
    SCRIPT_SOURCE = 1,
    SCRIPT_NAME = 2,
    SCRIPT_FIRST_LINE = 3,
    SCRIPT_FIRST_COLUMN = 4,
    SCRIPT_ID = 8,
    SCOPE_LOCALS = 2,   /* from its flags */
    SCOPE_POSITION = 3, /* from its flags, if its rest begins later */
    STRING_LENGTH = 1,  /* in the upper half */
    STRING_FIRST = 2,
    STRING_SECOND = 3,
    DEEPEST_STRING = 16,
};

/* Bits of a string's type. */
enum { SEQUENTIAL, JOINED, EXTERNAL, SLICED, THIN = 5, SHAPE = 7, ONE_BYTE = 8, UNCACHED = 16 };

struct v8_layout v8_layout;

static uintptr_t field(struct peek *peek, uintptr_t object, size_t index)
{
    return (object & TAG_MASK) == TAG ? peek_word(peek, object - TAG + index * WORD) : 0;
}

static bool is_number(uintptr_t word)
{
    return (uint32_t)word == 0;
}

static int32_t number_of(uintptr_t word)
{
    return (int32_t)(word >> 32);
}

/* While the collector moves an object, the old one's first word leads to the new. */
static uintptr_t moved(struct peek *peek, uintptr_t object)
{
    uintptr_t first = field(peek, object, 0);
    return first && !(first & TAG) ? first + TAG : object;
}

static int type_of(struct peek *peek, uintptr_t object)
{
    uintptr_t map = field(peek, object, 0);
    uintptr_t word = field(peek, map & TAG ? map : peek_word(peek, map), 1);
    return word ? (uint16_t)(word >> 32) : NO_TYPE;
}

static bool is_string(struct peek *peek, uintptr_t object)
{
    return type_of(peek, object) < v8_layout.first_other_type;
}

static size_t length_of(struct peek *peek, uintptr_t string)
{
    return is_string(peek, string) ? field(peek, string, STRING_LENGTH) >> 32 : 0;
}

/* Returns none for a string that is still in two parts. */
static struct letters letters_of(struct peek *peek, uintptr_t string)
{
    size_t count = length_of(peek, string), skipped = 0;
    for (size_t i = 0; i < DEEPEST_STRING && count && length_of(peek, string) >= count; i++) {
        string = moved(peek, string); /* the new one may have another shape */
        int type = type_of(peek, string);
        size_t width = type & ONE_BYTE ? 1 : 2;
        uintptr_t second = field(peek, string, STRING_SECOND);
        if ((type & SHAPE) == SEQUENTIAL)
            return (struct letters){string - TAG + (size_t)STRING_FIRST * WORD + skipped * width,
                                    count, width};
        if ((type & SHAPE) == EXTERNAL)
            return (struct letters){second + skipped * width, type & UNCACHED ? 0 : count, width};
        skipped += (type & SHAPE) == SLICED ? (uint32_t)number_of(second) : 0;
        string = field(peek, string, STRING_FIRST);
    }
    return (struct letters){};
}

static void add_string(struct peek *peek, uintptr_t string, struct text *text)
{
    uintptr_t pending[DEEPEST_STRING] = {string};
    for (size_t count = 1, left = (size_t)4 * DEEPEST_STRING; count && left; left--) {
        string = moved(peek, pending[--count]);
        if (is_string(peek, string) && (type_of(peek, string) & SHAPE) == JOINED &&
            count + 2 <= DEEPEST_STRING) {
            pending[count++] = field(peek, string, STRING_SECOND);
            pending[count++] = field(peek, string, STRING_FIRST);
        } else {
            letters_add(peek, letters_of(peek, string), text);
        }
    }
}

static uintptr_t shared_field(struct peek *peek, uintptr_t shared, size_t before_flags)
{
    return field(peek, shared, (size_t)v8_layout.shared_flags / WORD - before_flags);
}

/* Under a debugger, older versions put an object in between. */
static uintptr_t script_of(struct peek *peek, uintptr_t shared)
{
    if (type_of(peek, shared) != v8_layout.shared_type)
        return 0;
    uintptr_t script = shared_field(peek, shared, SHARED_SCRIPT_BEFORE_FLAGS);
    if (type_of(peek, script) == v8_layout.script_type)
        return script;
    script = field(peek, script, DEBUG_INFO_SCRIPT);
    return type_of(peek, script) == v8_layout.script_type ? script : 0;
}

static uintptr_t frame_of(struct peek *peek, uintptr_t shared)
{
    uintptr_t script = script_of(peek, shared);
    if (!script)
        return 0;
    return code_key(shared, (uint64_t)number_of(field(peek, script, SCRIPT_ID)) * HASH_FACTOR +
                                shared_field(peek, shared, SHARED_SCOPE_BEFORE_FLAGS));
}

uintptr_t v8_function_frame(struct peek *peek, uintptr_t function)
{
    return frame_of(peek, field(peek, function, (size_t)v8_layout.function_shared / WORD));
}

uintptr_t v8_kind_frame(uintptr_t marker)
{
    bool is_known =
        marker && (marker == v8_layout.wasm_marker || marker == v8_layout.regexp_marker);
    return is_known ? code_key(marker, 0) : 0;
}

struct scope {
    uintptr_t name;
    int32_t position;
};

/* The rest of a function's scope is the names of its locals, or one table of them; a word about
 * each; in old versions perhaps a number; its name; a number; the name that it was assigned to;
 * and, unless they came first, its start and its end. A script's own scope has none of the last. */
static struct scope read_scope(struct peek *peek, uintptr_t scope)
{
    if (type_of(peek, scope) != v8_layout.scope_type)
        return (struct scope){scope, 0}; /* until it is compiled, it has only a name */
    size_t flags = (size_t)v8_layout.scope_header;
    size_t locals = (uint32_t)number_of(field(peek, scope, flags + SCOPE_LOCALS));
    size_t at = flags + (size_t)v8_layout.scope_variable;
    at += locals + (is_string(peek, field(peek, scope, at)) ? locals : MIN(locals, 1));
    at += is_number(field(peek, scope, at)) && is_number(field(peek, scope, at + 2));

    uintptr_t name = field(peek, scope, at), assigned = field(peek, scope, at + 2);
    bool is_first = v8_layout.scope_variable > SCOPE_POSITION;
    uintptr_t start = field(peek, scope, is_first ? flags + SCOPE_POSITION : at + 3);
    if ((name && !is_string(peek, name)) || !is_number(field(peek, scope, at + 1)) ||
        is_number(assigned) || !is_number(start))
        return (struct scope){};
    return (struct scope){length_of(peek, name) ? name : assigned, number_of(start)};
}

static void add_place(struct peek *peek, uintptr_t script, int32_t position, struct text *name)
{
    struct letters source = letters_of(peek, field(peek, script, SCRIPT_SOURCE));
    uint64_t key = (field(peek, script, SCRIPT_ID) + source.count) * HASH_FACTOR + script;
    struct v8_place place = v8_place_in(peek, source, key, (size_t)MAX(position, 0));
    int64_t line = (int64_t)place.line + number_of(field(peek, script, SCRIPT_FIRST_LINE));
    int64_t column = place.column;
    column += place.line ? 0 : number_of(field(peek, script, SCRIPT_FIRST_COLUMN));
    add_string(peek, field(peek, script, SCRIPT_NAME), name);
    text_add(name, ":");
    text_add_number(name, (uint64_t)MAX(line + 1, 0), 10);
    text_add(name, ":");
    text_add_number(name, (uint64_t)MAX(column + 1, 0), 10);
}

bool v8_write_name(struct peek *peek, uintptr_t frame, struct text *name)
{
    uintptr_t shared = code_key_object(frame);
    if (v8_kind_frame(shared)) {
        text_add(name, shared == v8_layout.wasm_marker ? "[WebAssembly]" : "[regular expression]");
        return true;
    }
    if (!v8_layout.library || frame_of(peek, shared) != frame)
        return false;
    struct scope scope = read_scope(peek, shared_field(peek, shared, SHARED_SCOPE_BEFORE_FLAGS));
    text_add(name, "JS:");
    add_string(peek, scope.name, name);
    text_add(name, " ");
    add_place(peek, script_of(peek, shared), scope.position, name);
    return true;
}
