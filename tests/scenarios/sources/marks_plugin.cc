// A library that marks regions as it is loaded, and leaves some by an exception.
#include "include/pmushim.h"

static void fail()
{
    char name[] = "throws";
    pmushim_scope scope(name);
    name[0] = '\0';
    pmushim_begin("left open");
    throw 1;
}

static __attribute__((constructor)) void start()
{
    PMUSHIM_SCOPE("plugin");
    try {
        fail();
    } catch (int) {
        PMUSHIM_SCOPE("caught");
    }
}
