/* The functions that our hooks stand in front of. */
#ifndef PMUSHIM_PRELOAD_NEXT_H
#define PMUSHIM_PRELOAD_NEXT_H

#include <errno.h>
#include <stddef.h>

#include "preload/prototypes.h"

#define EXPORT __attribute__((visibility("default")))

/* A hook that is another under a second name. */
#define EXPORT_ALIAS(name, target) __asm__(".globl " #name "\n.set " #name ", " #target)

struct next {
    const char *name;
    void *_Atomic address;
};

/* Declares, at file scope, that NEXT(name) will be called. All are looked up at start-up. */
#define DECLARE_NEXT(name)                                                                         \
    static struct next next_##name                                                                 \
        [[gnu::used, gnu::section("pmushim_next"), gnu::aligned(8)]] = {#name, nullptr}

#define NEXT(name) ((typeof(&(name)))next_address(&next_##name))

/* Where libc lacks the function, this gives one that fails with ENOSYS. */
void *next_look_up(const struct next *next);
void next_look_up_all(void);

static inline void *next_address(struct next *next)
{
    void *address = next->address;
    return address ? address : next_look_up(next);
}

/* Turns a negative errno into libc's convention, and back. */
static inline long to_libc(long result)
{
    if (result >= 0)
        return result;
    errno = (int)-result;
    return -1;
}

static inline long from_libc(long result)
{
    return result == -1 ? -errno : result;
}

#endif
