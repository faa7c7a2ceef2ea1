/* Reads a runtime's objects at addresses that may be wrong. */
#ifndef PMUSHIM_JIT_PEEK_H
#define PMUSHIM_JIT_PEEK_H

#include "runtime/sigsafe/text.h"

enum { PEEK_BITS = 6 };

/* Make one for each sample, as memory comes and goes. */
struct peek {
    bool is_others; /* the objects are those of a thread that may run, and free them, meanwhile */
    uintptr_t blocks[1 << PEEK_BITS]; /* that were found readable */
};

bool peek_bytes(struct peek *peek, uintptr_t address, void *buffer, size_t size);

/* Returns 0 if it cannot be read. */
uintptr_t peek_word(struct peek *peek, uintptr_t address);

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
void peek_text(struct peek *peek, struct letters letters, struct text *text);

#endif
