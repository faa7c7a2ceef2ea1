/* Steps through a HotSpot JVM's frames. Compiled code keeps no frame pointer, but its frames have a
 * known size; the interpreter and most stubs keep one. Each step must end at a return address. */
#include "runtime/sigsafe/jit/hotspot.h"
#include "runtime/sigsafe/unwind/generated.h"
#include "runtime/sigsafe/unwind/unwind.h"

enum {
    WORD = sizeof(uintptr_t),
    RECORD = 2 * WORD, /* the caller's frame pointer and the return address */
    /* Below an interpreted frame's record: its caller's sp before any adapter, and its method. */
    CALLER_SP_BELOW = WORD,
    METHOD_BELOW = 3 * WORD,
    CALLER_SP_REGISTER = ARCH_CALL_PUSHES ? 13 : 19,
    STUB_WORDS = 16, /* the most that a stub with no frame pushes */
    LARGEST_FRAME = 1 << 20,
    LONGEST_PROLOGUE = 40,
    LONGEST_EPILOGUE = 14,
};

static bool is_return(uintptr_t address)
{
    struct blob blob;
    if (!hotspot_find_blob(address - 1, &blob))
        return unwind_is_return_address(address);
    return blob.is_interpreter || arch_follows_call(as_pointer(address));
}

/* A frame that is to be interpreted from now on returns to a handler, which follows no call. */
static bool is_code(uintptr_t address)
{
    struct blob blob;
    return hotspot_find_blob(address, &blob) || unwind_is_return_address(address);
}

static bool enter(struct generated_step *step, uintptr_t pc, uintptr_t sp, uintptr_t fp)
{
    pc = arch_strip_pointer(pc);
    if (sp - step->sp > LARGEST_FRAME || !(step->context ? is_return(pc) : is_code(pc)))
        return false;
    step->pc = pc;
    step->sp = sp;
    step->fp = fp;
    return true;
}

static bool by_record(struct generated_step *step, uintptr_t record, uintptr_t sp)
{
    return record - step->sp < LARGEST_FRAME &&
           enter(step, generated_word(step, record + WORD), sp, generated_word(step, record));
}

static bool by_frame_pointer(struct generated_step *step)
{
    return by_record(step, step->fp, step->fp + RECORD);
}

static bool by_size(struct generated_step *step, const struct blob *blob)
{
    uintptr_t sp = step->sp + blob->frame_size;
    return blob->frame_size && by_record(step, sp - RECORD, sp);
}

/* For a frame that has saved no frame pointer, and has so many words above its return address. */
static bool by_slot(struct generated_step *step, size_t slot)
{
    if (!ARCH_CALL_PUSHES)
        return !slot && enter(step, arch_register(step->context, ARCH_AUX), step->sp, step->fp);
    uintptr_t at = step->sp + slot * WORD;
    return enter(step, generated_word(step, at), at + WORD, step->fp);
}

static bool by_search(struct generated_step *step)
{
    bool is_near = step->fp - step->sp < (size_t)STUB_WORDS * WORD;
    if (by_slot(step, 0) || (is_near && by_frame_pointer(step)))
        return true;
    for (size_t slot = 1; slot < STUB_WORDS; slot++)
        if (by_slot(step, slot))
            return true;
    return by_frame_pointer(step);
}

/* Whether these bytes begin anywhere from first up to last. */
static bool has_code(const struct blob *blob, uintptr_t first, uintptr_t last, const char *bytes)
{
    struct range code = {MAX(first, blob->code), MIN(last + strlen(bytes), blob->extent.end)};
    return generated_has_code(code, bytes);
}

/* On x86-64: perhaps push %rbp; sub $N,%rsp; and, if it was not pushed, a mov of %rbp. */
static bool step_prologue(struct generated_step *step, const struct blob *blob)
{
    uintptr_t pc = step->pc, fp = step->fp;
    if (has_code(blob, pc - LONGEST_PROLOGUE, pc - 4, "\x48\x83\xec") ||
        has_code(blob, pc - LONGEST_PROLOGUE, pc - 4, "\x48\x81\xec")) {
        if (!by_size(step, blob))
            return false;
        step->fp = fp;
        return true;
    }
    return by_slot(step, has_code(blob, pc - 1, pc - 1, "\x55"));
}

/* On x86-64: add $N,%rsp; pop %rbp; a test for a safepoint; ret. */
static bool step_epilogue(struct generated_step *step, const struct blob *blob)
{
    uintptr_t pc = step->pc;
    if (!has_code(blob, pc, pc + LONGEST_EPILOGUE, "\xc3"))
        return false;
    if (has_code(blob, pc, pc, "\x5d"))
        return by_record(step, step->sp, step->sp + RECORD);
    return has_code(blob, pc - LONGEST_EPILOGUE, pc - 1, "\x5d") && by_slot(step, 0);
}

/* The stub that guards a method's entry pushes a mark before the frame pointer. */
static bool by_barrier(struct generated_step *step)
{
    uintptr_t mark = step->fp + WORD;
    return mark - step->sp < LARGEST_FRAME && generated_word(step, mark) == UINTPTR_MAX &&
           enter(step, generated_word(step, mark + WORD), mark + RECORD,
                 generated_word(step, step->fp));
}

/* For a few stubs, the caller pushes two arguments. */
static bool by_size_with_arguments(struct generated_step *step, const struct blob *blob)
{
    uintptr_t record = step->sp + blob->frame_size;
    return is_return(generated_word(step, record + WORD)) &&
           by_record(step, record, record + RECORD);
}

static bool step_compiled(struct generated_step *step, const struct blob *blob)
{
    if (!blob->frame_size && by_barrier(step))
        return true;
    if (!step->context)
        return blob->frame_size ? by_size(step, blob) || by_size_with_arguments(step, blob)
                                : by_frame_pointer(step);
    bool is_early = step->pc < blob->frame_complete && blob->frame_complete < blob->extent.end;
    if (blob->frame_size && (is_early ? step_prologue(step, blob) : step_epilogue(step, blob)))
        return true;
    return by_size(step, blob) || by_search(step);
}

static bool step_interpreted(struct generated_step *step)
{
    uintptr_t fp = step->fp, at = fp - METHOD_BELOW;
    uintptr_t frame =
        at - step->sp < LARGEST_FRAME ? hotspot_method_frame(generated_word(step, at), true) : 0;
    if (frame && by_record(step, fp, generated_word(step, fp - CALLER_SP_BELOW))) {
        step->frames[0] = frame;
        return true;
    }
    if (!step->context)
        return by_frame_pointer(step);
    /* It is building a frame or taking one down, with the caller's sp in a register. */
    uintptr_t sp = arch_register(step->context, CALLER_SP_REGISTER);
    if (sp - step->sp < LARGEST_FRAME &&
        ((fp - step->sp < METHOD_BELOW && by_record(step, fp, sp)) ||
         enter(step, generated_word(step, step->sp), sp, fp) ||
         enter(step, arch_register(step->context, ARCH_CALL_PUSHES ? 0 : ARCH_AUX), sp, fp)))
        return true;
    return by_search(step);
}

static void name_compiled(struct generated_step *step, const struct blob *blob)
{
    uintptr_t frame = blob->method ? hotspot_method_frame(blob->method, false) : 0;
    if (frame)
        step->count += hotspot_inlined(blob, step->pc + !step->context, step->context, step->frames,
                                       step->room - 1);
    step->frames[step->count - 1] = frame ? frame : blob->code;
}

bool generated_step_java(struct generated_step *step, bool *is_java)
{
    struct blob blob;
    *is_java = hotspot_find_blob(step->pc, &blob);
    if (!*is_java)
        return false;
    name_compiled(step, &blob);
    return blob.is_interpreter ? step_interpreted(step) : step_compiled(step, &blob);
}
