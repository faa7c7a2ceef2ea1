#include "runtime/sigsafe/unwind/generated.h"

#include <string.h>

#include "runtime/sigsafe/jit/code_record.h"
#include "runtime/sigsafe/jit/jit.h"
#include "runtime/sigsafe/jit/v8.h"
#include "runtime/sigsafe/unwind/module.h"
#include "runtime/sigsafe/unwind/unwind.h"

enum { WORD = sizeof(uintptr_t), LONGEST_SIGN = 8, KNOWN_BITS = 12 };
enum { AHEAD = 128, BEHIND = 32 }; /* how far from an interrupted instruction to look */

/* Below a JavaScript frame's record: a tagged context, where other frames have a number; and the
 * function, which a call passes in a register. */
enum { CONTEXT_BELOW = WORD, FUNCTION_BELOW = 2 * WORD };
enum { FUNCTION_REGISTER = ARCH_CALL_PUSHES ? 5 : 1 };

#define SIGN(code, slot) {code, sizeof(code) - 1, slot}

/* x86-64 code at which the frame pointer is still, or again, the caller's; and how many words lie
 * on top of the return address there. */
static const struct sign {
    char code[LONGEST_SIGN];
    uint8_t size, slot;
} signs[] = {
    SIGN("\x48\x83\xc4\x08\xc3", 1),         /* Python 3.12's trampoline: add $8,%rsp; ret */
    SIGN("\xff\xd1\x48\x83\xc4\x08\xc3", 1), /* ... from its call *%rcx */
    SIGN("\x48\x83\xec\x08\xff\xd1", 0),     /* ... and from its start */
    SIGN("\xf3\x0f\x1e\xfa", 0),             /* endbr64 */
    SIGN("\x55\x48\x89\xe5", 0),             /* push %rbp; mov %rsp,%rbp */
    SIGN("\x55\x48\x8b\xec", 0),
    SIGN("\x48\x89\xe5", 1), /* mov %rsp,%rbp */
    SIGN("\x48\x8b\xec", 1),
    SIGN("\xc3", 0), /* ret */
    SIGN("\xc2", 0),
};

/* Return addresses, above whether they are in a trampoline. Reading code takes a system call. */
static _Atomic uint64_t known[1 << KNOWN_BITS];

static const struct sign *sign_at(struct peek *peek, uintptr_t pc)
{
    char code[LONGEST_SIGN];
    if (!peek_bytes(peek, pc, code, sizeof code))
        return nullptr;
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (memcmp(code, signs[i].code, signs[i].size) == 0)
            return &signs[i];
    return nullptr;
}

static bool returns_to_trampoline(struct peek *peek, uintptr_t address)
{
    _Atomic uint64_t *slot = &known[hash_to_bits(address, KNOWN_BITS)];
    uint64_t entry = atomic_load_explicit(slot, memory_order_relaxed);
    if (entry >> 1 != address) {
        entry = address << 1 | (sign_at(peek, address) == signs);
        atomic_store_explicit(slot, entry, memory_order_relaxed);
    }
    return entry & 1;
}

static bool is_generated_return(struct peek *peek, uintptr_t address)
{
    uint8_t code[ARCH_CALL_SIZE];
    return code_record_is_near(address) &&
           peek_bytes(peek, address - sizeof code, code, sizeof code) &&
           arch_follows_call(code + sizeof code);
}

static bool return_from(struct generated_step *step, size_t slot)
{
    uintptr_t address = generated_word(step, step->sp + slot * WORD);
    if (!address)
        return false;
    step->pc = address;
    step->sp += (slot + 1) * WORD;
    return true;
}

static bool has_code(struct generated_step *step, uintptr_t start, size_t size, const char *bytes)
{
    char code[AHEAD];
    return peek_bytes(step->peek, start, code, size) &&
           generated_has_code((struct range){(uintptr_t)code, (uintptr_t)code + size}, bytes);
}

static bool has_left_frame(struct generated_step *step, uintptr_t pc)
{
    return has_code(step, pc - BEHIND, BEHIND, "\x48\x8b\xe5\x5d");
}

/* V8 makes some checks before it builds a frame, and drops arguments after it has left one. */
static bool is_near_an_end(struct generated_step *step)
{
    return has_code(step, step->pc, AHEAD, "\x55\x48\x89\xe5") || has_left_frame(step, step->pc);
}

/* One stub of V8's builds the frame of its caller: pop %r15; push %rbp; mov %rsp,%rbp. */
static bool step_from_frame_builder(struct generated_step *step, uintptr_t top)
{
    if (step->room < 2 || !is_generated_return(step->peek, generated_word(step, step->sp + WORD)) ||
        !has_code(step, step->pc, AHEAD, "\x41\x5f\x55\x48\x89\xe5"))
        return false;
    step->frames[step->count++] = top - 1;
    return return_from(step, 1);
}

/* A runtime's built-in stubs, which lie in a module, mostly make no frame at all. */
static bool step_interrupted(struct generated_step *step, bool is_generated)
{
    const struct sign *sign = is_generated ? sign_at(step->peek, step->pc) : nullptr;
    if (sign)
        return return_from(step, sign->slot);
    uintptr_t top = generated_word(step, step->sp);
    if (!is_generated)
        return is_generated_return(step->peek, top) &&
               (step_from_frame_builder(step, top) || return_from(step, 0));
    return (is_generated_return(step->peek, top) || unwind_is_return_address(top)) &&
           is_near_an_end(step) && return_from(step, 0);
}

bool generated_has_code(struct range code, const char *bytes)
{
    size_t size = strlen(bytes);
    for (const char *at = as_pointer(code.start); range_holds(code, (uintptr_t)at, size); at++)
        if (*at == *bytes && memcmp(at, bytes, size) == 0)
            return true;
    return false;
}

static uintptr_t function_at(struct generated_step *step, uintptr_t record)
{
    uintptr_t context = generated_word(step, record - CONTEXT_BELOW);
    if (!(context & 1))
        return jit_has_file ? 0 : v8_kind_frame(context);
    return v8_function_frame(step->peek, generated_word(step, record - FUNCTION_BELOW));
}

static uintptr_t function_called(struct generated_step *step)
{
    return v8_function_frame(step->peek, arch_register(step->context, FUNCTION_REGISTER));
}

static void rename_frame(struct generated_step *step, size_t index, uintptr_t function)
{
    if (function)
        step->frames[index] = function;
}

/* The interpreter's handlers and most other built-in code run on the frame of the function. */
static bool step_from_builtin(struct generated_step *step)
{
    const struct sign *sign = ARCH_CALL_PUSHES ? sign_at(step->peek, step->pc) : nullptr;
    if (sign)
        return return_from(step, sign->slot);
    if (ARCH_CALL_PUSHES && step_interrupted(step, false)) {
        if (step->count > 1)
            rename_frame(step, 1, function_called(step));
        return true;
    }
    if (ARCH_CALL_PUSHES && unwind_is_return_address(generated_word(step, step->sp)))
        return return_from(step, 0);
    uintptr_t function = step->fp - FUNCTION_BELOW >= step->sp ? function_at(step, step->fp) : 0;
    if (function && step->room > 1)
        step->frames[step->count++] = function;
    return false;
}

/* A frame that has just been left still lies below the stack pointer. */
static bool step_from_javascript(struct generated_step *step)
{
    uintptr_t left = step->sp - WORD;
    uintptr_t pc = step->pc;
    bool stepped = ARCH_CALL_PUSHES && step_interrupted(step, true);
    if (!stepped && step->fp - FUNCTION_BELOW >= step->sp)
        rename_frame(step, 0, function_at(step, step->fp));
    else if (!stepped || !(has_left_frame(step, pc) || has_code(step, pc, 1, "\xc3") ||
                           has_code(step, pc, 1, "\xc2")))
        rename_frame(step, 0, function_called(step));
    else if (generated_word(step, left) == step->fp)
        rename_frame(step, 0, function_at(step, left));
    return stepped;
}

static bool step_v8(struct generated_step *step, bool is_generated, uintptr_t builtin)
{
    uintptr_t pc = step->pc;
    bool stepped = false;
    rename_frame(step, 0, builtin);
    if (!step->context)
        rename_frame(step, 0, function_at(step, step->fp));
    else
        stepped = builtin ? step_from_builtin(step) : step_from_javascript(step);
    if (is_generated && step->frames[0] != pc)
        code_record_add_area(pc);
    jit_was_met |=
        is_generated && (step->frames[0] == pc || v8_kind_frame(code_key_object(step->frames[0])));
    return stepped;
}

bool generated_step(struct generated_step *step)
{
    bool is_java = false, stepped = generated_step_java(step, &is_java);
    if (is_java)
        return stepped;
    bool is_generated = !module_find(step->pc);
    uintptr_t builtin = v8_layout.library ? v8_builtin_at(step->peek, step->pc, is_generated) : 0;
    if (builtin || (is_generated && v8_layout.library))
        return step_v8(step, is_generated, builtin);
    jit_was_met |= is_generated;
    if (!ARCH_CALL_PUSHES)
        return false;
    if (step->context)
        return step_interrupted(step, is_generated);
    return is_generated && returns_to_trampoline(step->peek, step->pc + 1) &&
           return_from(step, signs->slot);
}
