#include "config/library.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

static const char *owner = "$ORIGIN/"; /* which glibc's dlopen expands */

void library_set_owner(const char *path)
{
    owner = path;
}

void *library_open(const char *name)
{
    static char path[PATH_MAX];
    const char *slash = strrchr(owner, '/');
    void *handle = nullptr;

    if (slash && snprintf(path, sizeof path, "%.*s/pmushim-lib/pmushim-%s", (int)(slash - owner),
                          owner, name) < PATH_MAX)
        handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    return handle ? handle : dlopen(name, RTLD_NOW | RTLD_LOCAL);
}
