/* Has CPython 3.12 or later call each function through a trampoline that it names in a perf map. */
#ifndef PMUSHIM_RUNTIME_PYTHON_H
#define PMUSHIM_RUNTIME_PYTHON_H

#include <stdbool.h>

/* Whether the host is linked with such a Python. */
bool python_has_trampolines(void);

/* Call before the host's main, with the map made. A forked child calls make_map for its own. */
void python_enable(bool (*make_map)(void));

void python_after_fork(void);

#endif
