/* Small zeroed blocks that are never given back. All zero is an empty arena. */
#ifndef PMUSHIM_REGION_ARENA_H
#define PMUSHIM_REGION_ARENA_H

#include "runtime/sigsafe/kernel/memory.h"

struct arena {
    char *next;
    size_t left;
};

/* Returns nullptr if there is no memory. */
static inline void *arena_take(struct arena *arena, size_t size)
{
    enum { STEP = 32 << 10 };
    size = align_up(size, sizeof(uint64_t));
    if (size > arena->left) {
        char *more = memory_map(MAX(size, STEP));
        if (!more)
            return nullptr;
        *arena = (struct arena){more, MAX(size, STEP)};
    }
    arena->left -= size;
    arena->next += size;
    return arena->next - size;
}

#endif
