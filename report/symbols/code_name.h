/* The runtimes that generate code, and the names that they give it. */
#ifndef PMUSHIM_REPORT_SYMBOLS_CODE_NAME_H
#define PMUSHIM_REPORT_SYMBOLS_CODE_NAME_H

#include "report/symbols/names.h"

struct code_runtime {
    const char *files[3];        /* patterns for the name of its program or library */
    const char *advice;          /* for a run that has no names from it */
    const char *advice_for_rest; /* for code that reading its frames does not name, or nullptr */
    bool is_interpreter;         /* it generates code only to name its functions */
};

/* Returns the runtime that a module belongs to, or nullptr. */
const struct code_runtime *code_runtime_of(const char *path);

/* Returns a lasting copy of a name, without what tells the tiers of one function apart, or differs
 * from run to run. */
const char *code_name_readable(struct names *names, const char *name);

/* Whether the code does nothing but call an interpreter, so that the stack shows this name. */
bool code_name_is_trampoline(const char *name);

#endif
