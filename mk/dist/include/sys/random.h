/* For a glibc before 2.25. */
#ifndef PMUSHIM_DIST_RANDOM_H
#define PMUSHIM_DIST_RANDOM_H

#include <linux/random.h>
#include <sys/syscall.h>
#include <unistd.h>

static inline ssize_t getrandom(void *buffer, size_t size, unsigned flags)
{
    return syscall(SYS_getrandom, buffer, size, flags);
}

#endif
