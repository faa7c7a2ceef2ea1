/* Finds the files that hold what was stripped from a binary. Each is checked to be of its build. */
#ifndef PMUSHIM_REPORT_SYMBOLS_DEBUG_FILE_H
#define PMUSHIM_REPORT_SYMBOLS_DEBUG_FILE_H

#include "report/symbols/binary.h"

/* Looks by build ID, then by the debuglink of elf, which may be nullptr, under symfs and then under
 * /. Last it asks the servers in DEBUGINFOD_URLS, if that is set. */
bool debug_file_open(struct binary *debug, const struct binary_id *id, Elf *elf, const char *symfs);

/* Unpacks MiniDebugInfo, the symbol table that some distributions keep in .gnu_debugdata. */
bool debug_file_open_mini(struct binary *mini, Elf *elf);

#endif
