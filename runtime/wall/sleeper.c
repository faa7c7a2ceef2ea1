#include "runtime/wall/sleeper.h"

#include "runtime/sigsafe/arch/arch.h"
#include "runtime/sigsafe/kernel/clock.h"
#include "runtime/sigsafe/kernel/copy.h"
#include "runtime/sigsafe/kernel/memory.h"
#include "runtime/sigsafe/unwind/unwind.h"
#include "runtime/wall/frame_record.h"

enum {
    WINDOW = 16 << 10,
    LOST = 8, /* stands for a register that the kernel does not tell; no step can succeed by it */
    MOST_TRIALS = 64,
    DEEPEST_SEARCH = 256 << 10,
};

struct copy {
    struct unwind_copy shared; /* first: fetch is given a pointer to it */
    const struct sleeper *sleeper;
    bool has_run, is_refused;
};

alignas(16) static char window[WINDOW];

static void fetch(struct unwind_copy *shared, uintptr_t address)
{
    struct copy *copy = (struct copy *)shared;
    const struct sleeper *sleeper = copy->sleeper;
    uint64_t cpu = 0;
    address = align_down(address, sizeof(uintptr_t));
    size_t size = WINDOW;
    if (range_holds(sleeper->stack, address, 1))
        size = MIN(size, align_up(sleeper->stack.end, MEMORY_BLOCK) - address);
    long length = copy->has_run ? 0 : copy_memory(window, address, size);
    copy->is_refused |= length < 0;
    copy->has_run |= !clock_cpu(clock_of_thread(sleeper->tid), &cpu) || cpu != sleeper->cpu;
    shared->held = (struct range){address, address + (copy->has_run ? 0 : (size_t)MAX(length, 0))};
    shared->shift = (uintptr_t)window - address;
}

static bool read_words(struct copy *copy, uintptr_t address, uintptr_t words[2])
{
    if (!range_holds(copy->shared.held, address, 2 * sizeof *words))
        fetch(&copy->shared, address);
    if (!range_holds(copy->shared.held, address, 2 * sizeof *words))
        return false;
    memcpy(words, as_pointer(address + copy->shared.shift), 2 * sizeof *words);
    return true;
}

/* Where a walk begins, or where it stopped. */
struct position {
    uintptr_t pc, sp, fp;
};

static size_t walk_from(struct copy *copy, struct position position, uintptr_t *frames, size_t room)
{
    mcontext_t context;
    arch_make_context(&context, position.pc, position.sp, position.fp,
                      position.pc == copy->sleeper->pc ? copy->sleeper->argument : LOST, LOST);
    return unwind(&(struct unwind_request){.context = &context,
                                           .stack = copy->sleeper->stack,
                                           .max_depth = room,
                                           .copy = &copy->shared},
                  frames);
}

static bool is_cut(const uintptr_t *frames, size_t depth)
{
    uintptr_t last = frames[depth - 1];
    return last == MARK_CUT_BAD_READ || last == MARK_CUT_NO_TABLE || last == MARK_CUT_RULE;
}

/* Looks up the stack for the frame record of the function at which a walk stopped, and walks on
 * from the first that is at least so like it. Returns 0 if there is none. */
static size_t walk_on(struct copy *copy, struct position stop, enum likeness least,
                      uintptr_t *frames, size_t room)
{
    struct frame_search search = frame_search_begin(stop.pc, stop.sp);
    uintptr_t end = stop.sp + DEEPEST_SEARCH;
    uintptr_t words[2];
    unsigned trials = 0;
    if (range_holds(copy->sleeper->stack, stop.sp, 1))
        end = MIN(end, copy->sleeper->stack.end);
    for (stop.fp = search.lowest;
         stop.fp < end && trials < MOST_TRIALS && read_words(copy, stop.fp, words);
         stop.fp += sizeof *words) {
        enum likeness likeness = frame_search_weigh(&search, stop.fp, words);
        if (likeness < least)
            continue;
        trials++;
        size_t depth = walk_from(copy, stop, frames, room);
        if (likeness == RECORD_CERTAIN || frames[depth - 1] == MARK_CUT_DEPTH ||
            frame_is_root(frames[depth - 1]))
            return depth;
    }
    return 0;
}

/* Only where a call pushes nothing: the innermost function has no frame, and so the record that is
 * found is its caller's, which must be told by the call that led to it. */
static size_t name_lost_caller(uintptr_t *frames, size_t depth)
{
    memmove(frames + 2, frames + 1, (depth - 1) * sizeof *frames);
    frames[1] = frame_callee(frames[2] + 1);
    return depth + 1;
}

static size_t walk(struct copy *copy, uintptr_t *frames)
{
    const struct sleeper *sleeper = copy->sleeper;
    size_t room = plan.max_stack;
    size_t depth = walk_from(copy, (struct position){sleeper->pc, sleeper->sp, LOST}, frames, room);
    if (depth < 2 || !is_cut(frames, depth) || copy->shared.fp != LOST)
        return depth;
    size_t kept = depth - 2;
    bool lacks_link = !ARCH_CALL_PUSHES && copy->shared.pc == LOST - 1 && room > 2;
    struct position stop = {frames[kept], copy->shared.sp, LOST};
    copy->shared.starts_at_record = lacks_link;
    size_t more = walk_on(copy, stop, RECORD_LIKELY, frames + kept, room - kept - lacks_link);
    if (!more)
        more = walk_on(copy, stop, RECORD_POSSIBLE, frames + kept, room - kept - lacks_link);
    if (more > 1)
        return kept + (lacks_link ? name_lost_caller(frames + kept, more) : more);
    frames[kept] = stop.pc;
    frames[kept + 1] = MARK_CUT_RULE;
    return depth;
}

size_t sleeper_walk(const struct sleeper *sleeper, uintptr_t *frames)
{
    struct copy copy = {.shared = {.fetch = fetch}, .sleeper = sleeper};
    size_t depth = 0;
    frames[depth++] = sleeper->pc;
    frames[depth++] = MARK_CUT_NOT_WALKED;
    if (plan.call_graph == CALL_GRAPH_NONE)
        return depth;
    fetch(&copy.shared, sleeper->sp - ARCH_RED_ZONE);
    if (copy.is_refused) {
        frames[depth - 1] = MARK_CUT_NO_ACCESS;
        return depth;
    }
    depth = copy.has_run ? 0 : walk(&copy, frames);
    return !depth || copy.has_run || frames[depth - 1] == MARK_CUT_BUSY ? 0 : depth;
}
