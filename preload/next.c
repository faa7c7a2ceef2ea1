#include "preload/next.h"

#include "runtime/symbol.h"

extern struct next __start_pmushim_next[], __stop_pmushim_next[];

static long missing(void)
{
    return to_libc(-ENOSYS);
}

/* What is absent at start-up is looked for at each call: before glibc 2.34, librt and libanl may
 * come and go with a library that the host opens. */
void *next_look_up(const struct next *next)
{
    void *address = symbol_next(next->name);
    return address ? address : (void *)missing;
}

void next_look_up_all(void)
{
    for (struct next *next = __start_pmushim_next; next < __stop_pmushim_next; next++)
        next->address = symbol_next(next->name);
}
