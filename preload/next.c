#include "preload/next.h"

#include <dlfcn.h>

#define OLDEST_VERSION "GLIBC_2.2.5" /* on x86-64; the old forms predate aarch64 */

extern struct next __start_pmushim_next[], __stop_pmushim_next[];

static long missing(void)
{
    return to_libc(-ENOSYS);
}

void *next_look_up(struct next *next)
{
    void *address = dlsym(RTLD_NEXT, next->name);
    if (next->version && address == dlvsym(RTLD_NEXT, next->name, OLDEST_VERSION))
        address = dlvsym(RTLD_NEXT, next->name, next->version);
    address = address ? address : (void *)missing;
    next->address = address;
    return address;
}

void next_look_up_all(void)
{
    for (struct next *next = __start_pmushim_next; next < __stop_pmushim_next; next++)
        next_address(next);
}
