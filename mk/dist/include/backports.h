/* Included before every file that is built for the bundle's glibc, which is older than these. */
#ifndef PMUSHIM_DIST_BACKPORTS_H
#define PMUSHIM_DIST_BACKPORTS_H
#ifndef __ASSEMBLER__

#include <stdckdint.h>
#include <stddef.h>

void *realloc(void *old, size_t size);

static inline void *reallocarray(void *old, size_t count, size_t size)
{
    size_t total;
    return ckd_mul(&total, count, size) ? nullptr : realloc(old, total);
}

#endif
#endif
