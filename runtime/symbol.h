/* Finds functions and data in the loaded libraries. dlsym will not do: before glibc 2.34 it calls
 * calloc, which may be what called the hook that asks, and before 2.36 it gives a function's oldest
 * version. These allocate nothing, take no lock, and leave dlerror alone. */
#ifndef PMUSHIM_RUNTIME_SYMBOL_H
#define PMUSHIM_RUNTIME_SYMBOL_H

#include <link.h>

/* The current version of what one object exports under a name, or nullptr. */
void *symbol_in(const struct link_map *object, const char *name);

/* The same, from the first object that has it. */
void *symbol_first(const char *name);

/* The same, from the first object after the shim that has it. */
void *symbol_next(const char *name);

/* Declares what only some hosts have; its address is nullptr in the others. */
#define IF_PRESENT __attribute__((weak, visibility("default")))

#endif
