/* Opens the DWARF of a file, and unpacks no more of it than will be read. */
#ifndef PMUSHIM_REPORT_SYMBOLS_DWARF_FILE_H
#define PMUSHIM_REPORT_SYMBOLS_DWARF_FILE_H

#include <elfutils/libdw.h>

#include "report/symbols/binary.h"
#include "report/util/memory.h"

/* All zeroes is a closed one. */
struct dwarf_file {
    Dwarf *dwarf; /* nullptr if there is none */
    Dwarf *shared;
    struct binary shared_file;
    VEC(void *) unpacked;
};

/* elf may be nullptr. Once this is closed, elf is good only for closing. */
void dwarf_file_open(struct dwarf_file *file, Elf *elf, bool lines, const char *symfs);
void dwarf_file_close(struct dwarf_file *file);

#endif
