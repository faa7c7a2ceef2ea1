#include "runtime/sigsafe/jit/python.h"

#include "runtime/sigsafe/jit/code_record.h"

/* What has been the same from Python 3.12 on. A string's offsets count from the header's end. */
enum {
    WORD = sizeof(uintptr_t),
    FRAME_CODE = 0, /* with flags in its lowest bits */
    FRAME_CALLER = WORD,
    POINTER_CALLER = WORD, /* beside 3.12's pointer to a frame, that of the call before */
    NEAR = 256,            /* to that pointer is the call's entry frame */
    THREAD_NEXT = WORD,
    STRING_LENGTH = 0,
    STRING_STATE = 2 * WORD,
    STRING_ASCII = 3 * WORD,
    STRING_OTHER = 5 * WORD,
};

enum { STATE_WIDTH = 7, STATE_COMPACT = 8, STATE_ASCII = 16 };
enum { MOST_THREADS = 1 << 16, HINT_BITS = 10 };

struct python_layout python_layout;
THREAD_LOCAL char python_origin;

static _Atomic uintptr_t hints[1 << HINT_BITS]; /* the thread that was last found for a stack */

/* The fields before its name never change, and among them is a serial number. Python's own glue
 * has its name for a file. */
static uintptr_t frame_of(struct peek *peek, uintptr_t code)
{
    size_t name = python_layout.code_name / WORD, file = python_layout.code_file / WORD;
    uintptr_t words[PYTHON_CODE_HEAD / WORD];
    if (code % WORD || !peek_bytes(peek, code, words, (name + 1) * WORD) ||
        words[python_layout.header / WORD - 1] != python_layout.code_type ||
        words[name] == words[file])
        return 0;
    uint64_t hash = 0;
    for (size_t i = python_layout.header / WORD; i <= name; i++)
        hash = (hash + words[i]) * HASH_FACTOR + (hash >> 32);
    return code_key(code, hash);
}

static uintptr_t function_of(struct peek *peek, uintptr_t frame)
{
    return frame_of(peek, align_down(peek_word(peek, frame + FRAME_CODE), WORD));
}

static struct python_call call_from(struct peek *peek, uintptr_t first, struct range stack,
                                    size_t room)
{
    uintptr_t frame = first;
    for (; frame && !range_holds(stack, frame, 1); frame = peek_word(peek, frame + FRAME_CALLER))
        if (!room--)
            return (struct python_call){.frame = first};
    return (struct python_call){.frame = frame ? first : 0, .entry = frame};
}

static struct python_call call_by(struct peek *peek, uintptr_t pointer, struct range stack,
                                  size_t room)
{
    struct python_call call = call_from(peek, peek_word(peek, pointer), stack, room);
    call.pointer = pointer;
    return call;
}

/* In 3.12, a call becomes the innermost just before its pointer and its entry frame are set. */
static struct python_call call_of(struct peek *peek, uintptr_t thread, struct range stack,
                                  size_t room)
{
    uintptr_t first = thread ? peek_word(peek, thread + python_layout.thread_frame) : 0;
    if (!python_layout.is_indirect)
        return call_from(peek, first, stack, room);
    struct python_call call = call_by(peek, first, stack, room);
    if (call.entry ? call.entry - first + NEAR < (uintptr_t)2 * NEAR
                   : function_of(peek, call.frame))
        return call;
    return call_by(peek, peek_word(peek, first + POINTER_CALLER), stack, room);
}

struct python_call python_own_call(struct peek *peek, struct range stack, size_t room)
{
    uintptr_t thread =
        python_layout.own_thread
            ? (uintptr_t)python_layout.own_thread()
            : peek_word(peek, (uintptr_t)&python_origin + python_layout.own_thread_at);
    return call_of(peek, thread, stack, room);
}

struct python_call python_others_call(struct peek *peek, struct range stack, size_t room)
{
    static _Atomic uintptr_t after_last; /* threads are looked at in about the order of the list */
    _Atomic uintptr_t *hint = &hints[hash_to_bits(stack.end, HINT_BITS)];
    struct python_call call = call_of(peek, *hint, stack, room);
    if (call.entry)
        return call;
    void *interpreter = python_layout.interpreter();
    uintptr_t first = interpreter ? (uintptr_t)python_layout.first_thread(interpreter) : 0;
    uintptr_t thread = after_last ? after_last : first;
    for (size_t i = 0; thread && i < MOST_THREADS; i++) {
        uintptr_t next = peek_word(peek, thread + THREAD_NEXT);
        call = call_of(peek, thread, stack, room);
        if (call.entry) {
            *hint = thread;
            after_last = next;
            return call;
        }
        thread = i == 0 && thread != first ? first : next;
    }
    return (struct python_call){};
}

struct python_call python_next_call(struct peek *peek, struct python_call call, struct range stack,
                                    size_t room)
{
    struct python_call next =
        call.pointer ? call_by(peek, peek_word(peek, call.pointer + POINTER_CALLER), stack, room)
                     : call_from(peek, peek_word(peek, call.entry + FRAME_CALLER), stack, room);
    return next.entry && next.entry <= call.entry ? (struct python_call){} : next;
}

size_t python_frames(struct peek *peek, struct python_call call, uintptr_t *frames, size_t room)
{
    size_t count = 0;
    for (size_t left = 2 * room; call.frame != call.entry && count < room && left; left--) {
        uintptr_t frame = function_of(peek, call.frame);
        if (frame)
            frames[count++] = frame;
        call.frame = peek_word(peek, call.frame + FRAME_CALLER);
    }
    return count;
}

static void add_string(struct peek *peek, uintptr_t pointer, struct text *text)
{
    uintptr_t body = peek_word(peek, pointer) + python_layout.header;
    uintptr_t state = peek_word(peek, body + STRING_STATE) >> python_layout.string_kind;
    struct letters letters = {body + (state & STATE_ASCII ? STRING_ASCII : STRING_OTHER),
                              peek_word(peek, body + STRING_LENGTH), state & STATE_WIDTH};
    if (state & STATE_COMPACT && powerof2(letters.width))
        letters_add(peek, letters, text);
}

bool python_write_name(struct peek *peek, uintptr_t frame, struct text *name)
{
    uintptr_t code = code_key_object(frame);
    if (!python_layout.code_type || frame_of(peek, code) != frame)
        return false;
    text_add(name, "py::");
    add_string(peek, code + python_layout.code_name, name);
    text_add(name, ":");
    add_string(peek, code + python_layout.code_file, name);
    return true;
}
