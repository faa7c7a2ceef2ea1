/* Names the addresses of one binary, all at once: each table is scanned one time and none is sorted
 * or kept. Different binaries may be named on different threads. */
#ifndef PMUSHIM_REPORT_SYMBOLS_NAMES_H
#define PMUSHIM_REPORT_SYMBOLS_NAMES_H

#include "report/symbols/dwarf_file.h"
#include "report/util/map.h"

enum { NAMES_MAX_NESTING = 512 }; /* of inlined calls */

/* A line of source in one function. */
struct source_line {
    const char
        *inlined;     /* the function's name; nullptr for the outermost, which has the symbol's */
    const char *file; /* or nullptr */
    uint32_t line;
};

struct place {
    uint64_t address;
    uint64_t start, size; /* of its symbol, else of its unwind-table range; size 0 if neither */
    const char *name;     /* demangled, or nullptr */
    VEC(struct source_line) lines; /* outermost first; empty without debug information */
};

/* The caller zeroes it and pushes the places, in order of address, with only the address set. */
struct names {
    VEC(struct place) places;
    const char *problem; /* why there are no names, or nullptr */
    struct pool texts;
};

/* Where one binary's names come from. All zeroes is one that is yet to be opened. */
struct name_source {
    bool opened;
    const char *problem;
    struct binary loaded, debug, mini;
    struct dwarf_file dwarf;
};

struct name_search {
    const char *symfs;        /* a root to look under first, or nullptr */
    bool source;              /* also find inlined functions */
    bool lines;               /* and with them, files and lines */
    struct name_source *kept; /* stays open for later searches like this one; or nullptr */
};

void names_find(struct names *names, const struct binary_id *id, const struct name_search *search);
void names_free(struct names *names);
void names_close(struct name_source *source);

/* For the finders in this folder. */

/* Returns the index of the first place at or after address. */
size_t names_first_from(const struct names *names, uint64_t address);
/* Returns a lasting copy of a symbol's name, without its version, demangled. */
const char *names_readable(struct names *names, const char *symbol);

/* Names places after the symbols of these files; nullptr entries are skipped. The first is the
 * loaded file, whose unwind table gives the ranges of the places that have no symbol. */
void names_from_symbols(struct names *names, Elf *const *files, size_t count);
void names_from_unwind_table(struct names *names, Elf *elf);
void names_from_plt(struct names *names, Elf *elf);
void names_from_dwarf(struct names *names, Dwarf *dwarf, bool lines);
void names_from_kernel(struct names *names, const char *boot_id);

#endif
