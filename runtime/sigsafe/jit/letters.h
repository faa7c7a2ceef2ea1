/* Reads a runtime's strings. */
#ifndef PMUSHIM_JIT_LETTERS_H
#define PMUSHIM_JIT_LETTERS_H

#include "runtime/sigsafe/jit/peek.h"
#include "runtime/sigsafe/text.h"

/* Characters of 1, 2 or 4 bytes each: Latin-1, UTF-16 or UTF-32. */
struct letters {
    uintptr_t address;
    size_t count, width;
};

static inline uint32_t letter_at(const void *all, size_t width, size_t index)
{
    return width == 1   ? ((const uint8_t *)all)[index]
           : width == 2 ? ((const uint16_t *)all)[index]
                        : ((const uint32_t *)all)[index];
}

/* Adds them as UTF-8, up to a name's length, if they can be read. */
void letters_add(struct peek *peek, struct letters letters, struct text *text);

#endif
