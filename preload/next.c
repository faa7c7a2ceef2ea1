#include "preload/next.h"

#include <dlfcn.h>

extern struct next __start_pmushim_next[], __stop_pmushim_next[];

static long missing(void)
{
    return to_libc(-ENOSYS);
}

void *next_look_up(struct next *next)
{
    void *address = dlsym(RTLD_NEXT, next->name);
    address = address ? address : (void *)missing;
    next->address = address;
    return address;
}

void next_look_up_all(void)
{
    for (struct next *next = __start_pmushim_next; next < __stop_pmushim_next; next++)
        next_address(next);
}
