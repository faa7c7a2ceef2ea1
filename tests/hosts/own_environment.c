/* Overwrites its arguments and environment for a process title, and has its own getenv, as bash
 * does. A profiler must have copied what it needs, and must still follow a child. */
#include "host.h"

static int main_started;

char *getenv(const char *name)
{
    CHECK(main_started);
    return nullptr;
}

static void child(int arg)
{
    burn_cpu(0.2);
}

int main(int argc, char **argv)
{
    main_started = 1;
    for (char **entry = environ; *entry; entry++)
        memset(*entry, 'x', strlen(*entry));
    memset(argv[0], 'x', strlen(argv[0]));
    CHECK(clearenv() == 0 && in_child(child, 0) == 0);
    return ok();
}
