/* Finds where a uprobe goes. This runs in the host, which must not have libelf loaded into it. */
#ifndef PMUSHIM_CONFIG_EVENTS_ELF_SYMBOL_H
#define PMUSHIM_CONFIG_EVENTS_ELF_SYMBOL_H

#include "config/span.h"

/* Finds a function's offset in a file. Returns nullptr, or why it cannot and what to do. */
const char *elf_function_offset(const char *path, struct span name, uint64_t *offset);

#endif
