/* Steps through the frames of generated code that following the frame pointer would get wrong. */
#ifndef PMUSHIM_UNWIND_GENERATED_H
#define PMUSHIM_UNWIND_GENERATED_H

#include "runtime/sigsafe/arch/arch.h"
#include "runtime/sigsafe/jit/peek.h"

struct generated_step {
    uintptr_t pc, sp, fp;      /* of the frame; afterwards its caller's, with a return address */
    const mcontext_t *context; /* if the frame is an interrupted one */
    uintptr_t (*read)(void *walk, uintptr_t address); /* a word of the stack; 0 if it cannot */
    void *walk;
    struct peek *peek;
    /* frames[0] is pc. A step may put other frames in its place, and count them. */
    uintptr_t *frames;
    size_t room, count;
};

/* For a frame that has no unwind table. Returns false, with the registers unchanged, if the frame
 * pointer is the thing to try. */
bool generated_step(struct generated_step *step);

/* For the files of this folder. */
bool generated_step_java(struct generated_step *step, bool *is_java);

/* Whether readable code holds these bytes. */
bool generated_has_code(struct range code, const char *bytes);

static inline uintptr_t generated_word(const struct generated_step *step, uintptr_t address)
{
    return address % sizeof address ? 0 : step->read(step->walk, address);
}

#endif
