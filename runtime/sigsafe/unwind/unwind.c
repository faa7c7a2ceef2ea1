#include "runtime/sigsafe/unwind/unwind.h"

#include "include/format.h"
#include "runtime/sigsafe/jit/python.h"
#include "runtime/sigsafe/jit/v8.h"
#include "runtime/sigsafe/kernel/copy.h"
#include "runtime/sigsafe/kernel/memory.h"
#include "runtime/sigsafe/libc.h"
#include "runtime/sigsafe/unwind/generated.h"
#include "runtime/sigsafe/unwind/module.h"
#include "runtime/sigsafe/unwind/rule_cache.h"
#include "runtime/sigsafe/unwind/unloading.h"

/* The outcome of a step is one of these, or the enum mark that says why the stack is cut. */
enum { STEPPED = -1, REACHED_ROOT = -2 };

enum {
    WORD = sizeof(uintptr_t),
    FIRST_FRAME_SLACK = 4 * WORD,  /* a frame this near the top of the stack has no caller */
    MUSL_FIRST_FRAMES = 24 * WORD, /* the same, for a frame of musl's that never returns */
    LARGEST_FRAME = 1 << 20,       /* that a frame pointer is believed about */
    LONGEST_STUB = 24,
};

constexpr uint64_t ADDRESS_END = UINT64_C(1) << 56;

struct walk {
    uintptr_t pc, sp, fp, aux;
    const mcontext_t *context; /* every register, while this frame is an interrupted one */
    bool by_frame_pointer;     /* how this frame was reached */
    bool sp_is_least;          /* the callee's frame may go on above sp */
    bool is_guessing;          /* since a frame with no table; any address may now be stale */
    bool *holds_unloading;
    struct unwind_spare *spare;
    struct range readable;
    struct range stack;
    struct unwind_copy *copy;
    uintptr_t shift;
    struct peek *peek;
    struct python_call python; /* the next that the walk will come to */
};

static uintptr_t word_at(const struct walk *walk, uintptr_t address)
{
    uintptr_t word;
    memcpy(&word, as_pointer(address + walk->shift), sizeof word);
    return word;
}

/* Returns false while a library is being unloaded, as a guessed frame could lie in it. */
static bool begin_guessing(struct walk *walk)
{
    bool *holds = walk->holds_unloading;
    walk->is_guessing = true;
    return !holds || *holds || (*holds = unloading_hold_off());
}

/* A guess may lead to memory that another thread is about to unmap, so only the kernel reads it. */
static bool copy_blocks(struct walk *walk, struct range blocks)
{
    size_t size = blocks.end - blocks.start;
    bool is_copied = size <= sizeof walk->spare->blocks &&
                     copy_memory(walk->spare->blocks, blocks.start, size) == (long)size;
    walk->readable = is_copied ? blocks : (struct range){};
    walk->shift = (uintptr_t)walk->spare->blocks - blocks.start;
    return is_copied;
}

/* Makes sure of some bytes, by asking the kernel where they lie outside what is known. */
static bool reach(struct walk *walk, uintptr_t address, size_t size)
{
    if (range_holds(walk->readable, address, size))
        return true;
    if (address >= ADDRESS_END || size > LARGEST_FRAME)
        return false;
    if (walk->copy) {
        walk->copy->fetch(walk->copy, address);
        walk->readable = walk->copy->held;
        walk->shift = walk->copy->shift;
        return range_holds(walk->readable, address, size);
    }
    struct range blocks = {align_down(address, MEMORY_BLOCK),
                           align_up(address + size, MEMORY_BLOCK)};
    if (walk->is_guessing && walk->spare && !range_holds(walk->stack, address, size) &&
        !libc_is_single_threaded())
        return copy_blocks(walk, blocks);
    for (uintptr_t block = blocks.start; block < blocks.end; block += MEMORY_BLOCK)
        if (!range_holds(walk->readable, block, 1) && !memory_probe(block))
            return false;
    walk->readable = blocks;
    walk->shift = 0;
    return true;
}

static void enter_context(struct walk *walk, const mcontext_t *context)
{
    walk->context = context;
    walk->by_frame_pointer = walk->sp_is_least = false;
    walk->pc = arch_pc(context);
    walk->sp = arch_register(context, ARCH_SP);
    walk->fp = arch_register(context, ARCH_FP);
    walk->aux = arch_register(context, ARCH_AUX);
}

static int enter_caller(struct walk *walk, uintptr_t sp, uintptr_t return_address)
{
    walk->context = nullptr;
    walk->by_frame_pointer = walk->sp_is_least = false;
    walk->sp = sp;
    return_address = arch_strip_pointer(return_address);
    walk->pc = return_address - 1;
    return return_address ? STEPPED : REACHED_ROOT;
}

/* Where a call pushes nothing, a frame record may lie anywhere in its frame, so following it does
 * not give sp. The rule says where this frame's own record lies, and that does. */
static uintptr_t caller_sp_of(const struct walk *walk, const struct rule *rule)
{
    if (!ARCH_CALL_PUSHES && walk->sp_is_least && rule->fp.load &&
        walk->fp - walk->sp <= LARGEST_FRAME)
        return walk->fp - (uintptr_t)(intptr_t)rule->fp.offset;
    return (rule->sp.base == ARCH_SP ? walk->sp : walk->fp) + (uintptr_t)(intptr_t)rule->sp.offset;
}

/* What a plain rule reads, below the caller's sp. */
static size_t size_of_saved(const struct rule *rule)
{
    return (size_t)-(intptr_t)rule->lowest;
}

static inline int load_saved(struct walk *walk, const struct rule *rule, uintptr_t sp)
{
    if (rule->fp.load)
        walk->fp = word_at(walk, sp + (uintptr_t)(intptr_t)rule->fp.offset);
    if (rule->aux.load)
        walk->aux = word_at(walk, sp + (uintptr_t)(intptr_t)rule->aux.offset);
    return enter_caller(walk, sp, word_at(walk, sp + (uintptr_t)(intptr_t)rule->pc.offset));
}

static int step_plain(struct walk *walk, const struct rule *rule)
{
    uintptr_t sp = caller_sp_of(walk, rule);
    /* On aarch64 the saved registers lie at the far end of what may be a large frame. */
    int32_t highest = MAX(rule->pc.offset, MAX(rule->fp.load ? rule->fp.offset : rule->lowest,
                                               rule->aux.load ? rule->aux.offset : rule->lowest));
    return reach(walk, sp - size_of_saved(rule), (size_t)(highest - rule->lowest) + WORD)
               ? load_saved(walk, rule, sp)
               : MARK_CUT_BAD_READ;
}

/* Nearly all frames have a plain rule in the cache, and lie in what is known to be readable. This
 * takes those with no call, on a copy of the walk that can stay in registers. */
static inline int run_plain(struct walk *shared, uintptr_t *frames, size_t *depth, size_t max_depth)
{
    struct walk walk = *shared;
    const struct rule *rule = rule_cache_recall(walk.pc);
    size_t count = *depth;
    int outcome = STEPPED;
    while (rule && rule->kind == RULE_PLAIN && count < max_depth) {
        uintptr_t pc = walk.pc, sp = caller_sp_of(&walk, rule);
        if (!range_holds(walk.readable, sp - size_of_saved(rule), size_of_saved(rule)))
            break;
        frames[count++] = pc;
        if ((outcome = load_saved(&walk, rule, sp)) != STEPPED)
            break;
        if (walk.pc != pc)
            rule = rule_cache_recall(walk.pc);
    }
    *shared = walk;
    *depth = count;
    return outcome;
}

static int evaluate(struct walk *walk, struct place place, uintptr_t caller_sp, uintptr_t *value)
{
    if (place.base == BASE_CALLER_SP)
        *value = caller_sp;
    else if (place.base == BASE_PC)
        *value = walk->pc;
    else if (place.base == ARCH_SP)
        *value = walk->sp;
    else if (place.base == ARCH_FP)
        *value = walk->fp;
    else if (place.base == ARCH_AUX)
        *value = walk->aux;
    else if (place.base < ARCH_REGISTERS && walk->context)
        *value = arch_register(walk->context, place.base);
    else
        return MARK_CUT_RULE;
    *value += (uintptr_t)(intptr_t)place.offset;
    if (!place.load)
        return STEPPED;
    if (!reach(walk, *value, WORD))
        return MARK_CUT_BAD_READ;
    *value = word_at(walk, *value);
    return STEPPED;
}

static int step_general(struct walk *walk, const struct rule *rule)
{
    uintptr_t sp = 0, pc = 0, fp = 0, aux = 0;
    int outcome = evaluate(walk, rule->sp, 0, &sp);
    sp += (uintptr_t)(intptr_t)rule->lowest;
    if (outcome == STEPPED)
        outcome = evaluate(walk, rule->pc, sp, &pc);
    if (outcome != STEPPED)
        return outcome;
    if (sp == walk->sp && !walk->context)
        return MARK_CUT_RULE; /* only an interrupted function can be without a frame */
    /* To lose one of these ends the walk only at a frame that needs it. */
    if (evaluate(walk, rule->fp, sp, &fp) != STEPPED)
        fp = 0;
    walk->aux = evaluate(walk, rule->aux, sp, &aux) == STEPPED ? aux : 0;
    walk->fp = fp;
    return enter_caller(walk, sp, pc);
}

static int step_signal(struct walk *walk)
{
    uintptr_t context = walk->sp + ARCH_SIGNAL_CONTEXT + offsetof(ucontext_t, uc_mcontext);
    if (context % WORD || !reach(walk, context, sizeof walk->spare->context))
        return MARK_CUT_BAD_READ;
    const void *registers = as_pointer(context + walk->shift);
    if (walk->shift && !walk->copy) /* the next read may replace the blocks */
        registers = memcpy(walk->spare->context, registers, sizeof walk->spare->context);
    enter_context(walk, registers);
    return STEPPED;
}

bool unwind_is_return_address(uintptr_t address)
{
    const struct module *module = module_find(address);
    return module &&
           module_segment_at(module, address - ARCH_CALL_SIZE, ARCH_CALL_SIZE, PF_R | PF_X).end &&
           arch_follows_call(as_pointer(address));
}

/* Code that was linked in without tables is mostly stubs that make no frame, such as a PLT. */
static bool step_from_stub(struct walk *walk)
{
    if (!module_find(walk->pc) || !reach(walk, walk->sp, WORD) ||
        !unwind_is_return_address(word_at(walk, walk->sp)))
        return false;
    enter_caller(walk, walk->sp + WORD, word_at(walk, walk->sp));
    return true;
}

static bool is_in_linker_stub(uintptr_t pc)
{
    const struct module *module = module_find(pc);
    struct range code = module ? module_segment_at(module, pc, 1, PF_R | PF_X) : (struct range){};
    for (uintptr_t at = pc; at < pc + LONGEST_STUB && range_holds(code, at, ARCH_CALL_SIZE);
         at += ARCH_CALL_SIZE)
        if (arch_ends_stub(as_pointer(at)))
            return true;
    return false;
}

/* Until a function has made its frame record, only the link register names its caller. Once it has
 * made a call, that register points into the function itself, which has no table. */
static bool step_by_link(struct walk *walk)
{
    struct rule scratch;
    uintptr_t link = arch_strip_pointer(walk->aux);
    if (!unwind_is_return_address(link))
        return false;
    bool is_stub = is_in_linker_stub(walk->pc);
    bool is_recorded = reach(walk, walk->fp, (size_t)2 * WORD) &&
                       arch_strip_pointer(word_at(walk, walk->fp + WORD)) == link;
    if (!is_stub && (is_recorded || rule_cache_find(link - 1, &scratch)->kind == RULE_NO_TABLE))
        return false;
    enter_caller(walk, walk->sp, link);
    walk->sp_is_least = !is_stub;
    return true;
}

static int step_frame_pointer(struct walk *walk)
{
    uintptr_t record = walk->fp;
    if (walk->stack.end - walk->sp <= FIRST_FRAME_SLACK || (!record && walk->by_frame_pointer))
        return REACHED_ROOT;
    if (record % WORD || record - walk->sp > LARGEST_FRAME ||
        !reach(walk, record, (size_t)2 * WORD))
        return MARK_CUT_NO_TABLE;
    walk->fp = word_at(walk, record);
    walk->aux = 0;
    int outcome = enter_caller(walk, record + (size_t)2 * WORD, word_at(walk, record + WORD));
    walk->by_frame_pointer = walk->sp_is_least = true;
    /* A wild frame pointer often finds a zero, or another address on the stack. */
    bool believable = outcome == STEPPED ? !range_holds(walk->stack, walk->pc, 1) : !walk->fp;
    return believable ? outcome : MARK_CUT_NO_TABLE;
}

/* musl has no tables and no frame pointers, and does not mark its outermost frames. */
static bool step_in_musl(struct walk *walk, int *outcome)
{
    struct rule scratch;
    /* A sleeper's first pc, like a caller's, lies one byte back; a signal frame's does not. */
    bool is_exact =
        walk->context &&
        (!walk->copy || range_holds(walk->readable, (uintptr_t)walk->context - walk->shift, 1));
    uintptr_t next = is_exact ? walk->pc : walk->pc + 1;
    const struct rule *rule = rule_cache_find(next | RULE_FROM_CODE, &scratch);
    /* A caller with no frame: more likely, the call never returns, and another function follows. */
    bool is_doubtful = !walk->context && rule->sp.base == ARCH_SP && rule->sp.offset == WORD;
    if (rule->kind == RULE_GENERAL && !is_doubtful)
        *outcome = step_general(walk, rule);
    else if (!walk->context && walk->stack.end - walk->sp <= MUSL_FIRST_FRAMES)
        *outcome = REACHED_ROOT;
    else if (is_doubtful && step_from_stub(walk))
        *outcome = STEPPED;
    else
        return false;
    return true;
}

static inline int step(struct walk *walk, const struct rule *rule)
{
    int outcome;
    switch (rule->kind) {
    case RULE_PLAIN:
        return step_plain(walk, rule);
    case RULE_GENERAL:
        return step_general(walk, rule);
    case RULE_SIGNAL:
        return step_signal(walk);
    case RULE_ROOT:
        return REACHED_ROOT;
    case RULE_BUSY:
        return MARK_CUT_BUSY;
    default:
        if (libc_is_musl() && step_in_musl(walk, &outcome))
            return outcome;
        if (walk->context && (ARCH_CALL_PUSHES ? step_from_stub(walk) : step_by_link(walk)))
            return STEPPED;
        return step_frame_pointer(walk);
    }
}

static uintptr_t read_word(void *walk, uintptr_t address)
{
    return reach(walk, address, WORD) ? word_at(walk, address) : 0;
}

/* The frame is the last of the depth so far, and others may take its place. */
[[gnu::noinline]] static bool step_generated(struct walk *walk, uintptr_t *frames, size_t *depth,
                                             size_t max_depth)
{
    struct generated_step step = {.pc = walk->pc,
                                  .sp = walk->sp,
                                  .fp = walk->fp,
                                  .context = walk->context,
                                  .read = read_word,
                                  .walk = walk,
                                  .peek = walk->peek,
                                  .room = max_depth - *depth + 1,
                                  .count = 1};
    step.frames = frames + *depth - 1;
    bool stepped = generated_step(&step);
    *depth += step.count - 1;
    if (stepped) {
        walk->fp = step.fp;
        enter_caller(walk, step.sp, step.pc);
    }
    return stepped;
}

/* The last frame so far is the interpreter's, and gives way to the functions that it is running. If
 * Python was told to call it through a trampoline, so does that. */
[[gnu::noinline]] static int enter_python(struct walk *walk, uintptr_t *frames, size_t *depth,
                                          size_t max_depth)
{
    uintptr_t trampoline = 0;
    size_t count =
        python_frames(walk->peek, walk->python, frames + *depth - 1, max_depth - *depth + 1);
    *depth += count - (count > 0);
    walk->python = python_next_call(walk->peek, walk->python, walk->stack, max_depth - *depth);
    if (!count || module_find(walk->pc))
        return STEPPED;
    if (!begin_guessing(walk))
        return MARK_CUT_BUSY;
    return step_generated(walk, &trampoline, &(size_t){1}, 1) ? STEPPED : step_frame_pointer(walk);
}

/* The call goes deeper than a stack may, so its place among the native frames is not known. */
static int end_in_python(struct walk *walk, uintptr_t *frames, size_t *depth, size_t max_depth)
{
    if (*depth < max_depth)
        frames[(*depth)++] = MARK_LOST_FRAME;
    *depth += python_frames(walk->peek, walk->python, frames + *depth, max_depth - *depth);
    return MARK_CUT_DEPTH;
}

static size_t walk_all(const struct unwind_request *request, struct peek *peek, uintptr_t *frames)
{
    struct walk walk = {.holds_unloading = request->holds_unloading,
                        .spare = request->spare,
                        .stack = request->stack,
                        .copy = request->copy,
                        .peek = peek};
    enter_context(&walk, request->context);
    if (walk.copy) {
        walk.readable = walk.copy->held;
        walk.shift = walk.copy->shift;
    } else if (range_holds(walk.stack, walk.sp - ARCH_RED_ZONE, 1))
        walk.readable = (struct range){walk.sp - ARCH_RED_ZONE, walk.stack.end};

    if (python_layout.code_type)
        walk.python = (walk.copy ? python_others_call : python_own_call)(peek, walk.stack,
                                                                         request->max_depth);
    /* A sleeper's walk may be taken up again, part of the way to the root. */
    while (walk.copy && walk.python.entry && walk.python.entry < walk.sp)
        walk.python = python_next_call(peek, walk.python, walk.stack, request->max_depth);

    struct rule scratch;
    size_t depth = 0;
    int outcome = STEPPED;
    if (walk.copy && walk.copy->starts_at_record) {
        frames[depth++] = walk.pc;
        outcome = step_frame_pointer(&walk);
    }
    while (outcome == STEPPED) {
        if (!request->frame_pointers_only && !walk.python.frame &&
            (outcome = run_plain(&walk, frames, &depth, request->max_depth)) != STEPPED)
            break;
        if (walk.pc < MEMORY_BLOCK || walk.pc >= ADDRESS_END) {
            outcome = walk.by_frame_pointer ? MARK_CUT_NO_TABLE : MARK_CUT_BAD_READ;
        } else if (depth == request->max_depth) {
            outcome = MARK_CUT_DEPTH;
        } else {
            uintptr_t sp = walk.sp;
            frames[depth++] = walk.pc;
            const struct rule *rule =
                request->frame_pointers_only ? nullptr : rule_cache_find(walk.pc, &scratch);
            bool may_be_generated = rule ? rule->kind == RULE_NO_TABLE : v8_layout.library;
            if ((!rule || may_be_generated) && !begin_guessing(&walk))
                outcome = MARK_CUT_BUSY;
            else if (!may_be_generated ||
                     !step_generated(&walk, frames, &depth, request->max_depth))
                outcome = rule ? step(&walk, rule) : step_frame_pointer(&walk);
            if (!walk.python.frame)
                continue;
            if (!walk.python.entry)
                outcome = end_in_python(&walk, frames, &depth, request->max_depth);
            else if (outcome == STEPPED && !walk.context && sp <= walk.python.entry &&
                     walk.python.entry < walk.sp)
                outcome = enter_python(&walk, frames, &depth, request->max_depth);
        }
    }
    if (outcome != REACHED_ROOT)
        frames[depth++] = (uintptr_t)outcome;
    if (walk.copy) {
        walk.copy->pc = walk.pc;
        walk.copy->sp = walk.sp;
        walk.copy->fp = walk.fp;
    }
    return depth;
}

struct job {
    const struct unwind_request *request;
    uintptr_t *frames;
    size_t depth;
};

static void look(struct peek *peek, void *argument)
{
    struct job *job = argument;
    job->depth = walk_all(job->request, peek, job->frames);
}

static void look_natively(void *job)
{
    look(nullptr, job);
}

size_t unwind(const struct unwind_request *request, uintptr_t *frames)
{
    struct job job = {request, frames, 0};
    if (v8_layout.library || python_layout.code_type)
        peek_run(request->stack.end, look, &job);
    else if (request->copy ||
             range_holds(request->stack, arch_register(request->context, ARCH_SP), 1))
        look_natively(&job);
    else
        copy_within(look_natively, &job);
    return job.depth;
}
