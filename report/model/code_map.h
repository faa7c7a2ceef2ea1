/* What each address of one process's generated code was called, over time. */
#ifndef PMUSHIM_REPORT_MODEL_CODE_MAP_H
#define PMUSHIM_REPORT_MODEL_CODE_MAP_H

#include "include/format.h"
#include "report/util/map.h"

/* All zeroes is an empty one. */
struct code_map {
    VEC(struct code_entry) entries;
    struct map newest; /* a cell of the address space to the last of its links */
    VEC(struct code_link) links;
    struct map known; /* an address to its history */
    VEC(struct code_history) histories;
    size_t indexed;  /* entries */
    uint32_t levels; /* a bit for each size of cell in use */
};

struct code_found {
    const char *name; /* nullptr if no code was ever there */
    uint64_t start, size;
    uint64_t since; /* when it was named; later than asked for, if nothing was there yet */
    uint64_t until; /* when other code takes its place, or UINT64_MAX */
};

/* Entries may come in any order. The name must outlast the map; a move needs none. */
void code_map_add(struct code_map *map, const struct format_code *code, const char *name);

/* Finds the last code to be named by that time or, failing that, the first to be named after it:
 * a runtime may write its names late. */
struct code_found code_map_find(struct code_map *map, uint64_t address, uint64_t time);

void code_map_free(struct code_map *map);

#endif
