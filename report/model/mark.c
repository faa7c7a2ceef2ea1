/* The words for frames that are not code. */
#include "config/cause.h"
#include "report/model/store.h"

#include <string.h>

static const char *const words[MARKS] = {
    [MARK_CUT_DEPTH] = "too deep",
    [MARK_CUT_NO_TABLE] = "no unwind table",
    [MARK_CUT_BAD_READ] = "left the stack",
    [MARK_CUT_RULE] = "register not kept",
    [MARK_CUT_BUSY] = "unwinder busy",
    [MARK_CUT_LATE] = "late signal",
    [MARK_CUT_NOT_WALKED] = "call graph off",
    [MARK_CUT_NOT_SEEN] = "not seen by the wall clock",
    [MARK_CUT_NO_ACCESS] = "/proc is closed to the process",
    [MARK_LOST_FRAME] = "unknown caller",
    [MARK_CUT_DAMAGE] = "damaged profile",
    [MARK_KERNEL] = "kernel",
    [MARK_NO_STACK] = "no stack",
    [MARK_SHIM] = "pmushim",
    [MARK_GAP_BEFORE] = "before sampling began",
    [MARK_GAP_KERNEL] = "kernel, not sampled",
    [MARK_GAP_UNSEEN] = "unseen threads and thread exits",
    [MARK_GAP_OVERFLOW] = "no room for a profile",
    [MARK_GAP_LOST] = "lost samples",
    [MARK_GAP_OTHER] = "not sampled",
};

const char *model_cut_text(unsigned mark)
{
    return mark < MARKS && words[mark] ? words[mark] : "unknown";
}

char *mark_name(uint64_t mark, enum function_kind *kind)
{
    if (state_is_one(mark)) {
        char *phrase = state_phrase((unsigned)mark), *name = memory_printf("[%s]", phrase);
        *kind = FUNCTION_UNNAMED;
        free(phrase);
        return name;
    }
    *kind = mark < MODEL_CUTS        ? FUNCTION_CUT
            : mark < MARK_GAP_BEFORE ? FUNCTION_UNNAMED
                                     : FUNCTION_GAP;
    if (mark >= MARK_GAP_NO_SOURCE) {
        const char *cause = cause_text((unsigned)(mark - MARK_GAP_NO_SOURCE));
        /* The remedy, after the semicolon, is for the coverage lines. */
        return memory_printf("[not sampled: %.*s]", (int)strcspn(cause, ";"), cause);
    }
    return memory_printf("[%s%s]", *kind == FUNCTION_CUT ? "cut: " : "",
                         model_cut_text((unsigned)mark));
}

const char *model_source_text(unsigned source)
{
    static const char *const names[SOURCES] = {"none", "timer", "perf", "perf"};

    return names[source < SOURCES ? source : SOURCE_NONE];
}
