/* Finds lines and inlined calls. Only the units that hold a wanted address are read, once each. */
#include <dwarf.h>
#include <string.h>

#include "report/symbols/names.h"

struct unit {
    struct names *names;
    bool lines;
    Dwarf_Die die;
    const char *folder; /* where it was compiled */
    uint32_t number;
    uint32_t *unit_of; /* for each place: the first unit that claimed it, or 0 */
    VEC(struct place *) places;
};

/* Calls take for each place in the code of a DIE. */
static void each_place(struct unit *unit, Dwarf_Die *die,
                       void (*take)(struct unit *unit, Dwarf_Die *die, size_t place))
{
    const struct names *names = unit->names;
    Dwarf_Addr base, start, end;
    ptrdiff_t offset = 0;

    /* The linker moves code that it has discarded to address 0 or 1. */
    while ((offset = dwarf_ranges(die, offset, &base, &start, &end)) > 0)
        for (size_t at = names_first_from(names, start);
             start > 1 && at < names->places.count && names->places.at[at].address < end; at++)
            take(unit, die, at);
}

static void claim(struct unit *unit, Dwarf_Die *, size_t place)
{
    if (unit->unit_of[place])
        return;
    unit->unit_of[place] = unit->number;
    VEC_PUSH(&unit->places, &unit->names->places.at[place]);
    VEC_PUSH(&unit->names->places.at[place].lines, (struct source_line){});
}

static void set_line(struct unit *unit, struct place *place, const char *file, uint64_t line)
{
    struct source_line *last = &place->lines.at[place->lines.count - 1];

    if (!file || !line)
        return;

    bool joined = *file != '/' && unit->folder && *unit->folder == '/';
    char *path = memory_printf("%s%s%s", joined ? unit->folder : "", joined ? "/" : "", file);
    last->file = pool_text(&unit->names->texts, path);
    last->line = (uint32_t)line;
    free(path);
}

static const char *function_name(struct names *names, Dwarf_Die *die)
{
    static const unsigned attributes[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name};
    Dwarf_Attribute attribute;

    for (size_t i = 0; i < COUNT_OF(attributes); i++) {
        const char *name = dwarf_formstring(dwarf_attr_integrate(die, attributes[i], &attribute));
        /* In C, a linkage name is an assembler label such as glibc's __GI_memcpy. */
        if (name &&
            (attributes[i] == DW_AT_name || !strncmp(name, "_Z", 2) || !strncmp(name, "_R", 2)))
            return names_readable(names, name);
    }
    return "[unknown]";
}

static void add_inlined(struct unit *unit, Dwarf_Die *die, size_t at)
{
    struct place *place = &unit->names->places.at[at];
    Dwarf_Attribute attribute;
    Dwarf_Files *files;
    Dwarf_Word file, line;

    if (unit->unit_of[at] != unit->number)
        return;
    if (unit->lines && dwarf_formudata(dwarf_attr(die, DW_AT_call_file, &attribute), &file) == 0 &&
        dwarf_formudata(dwarf_attr(die, DW_AT_call_line, &attribute), &line) == 0 &&
        dwarf_getsrcfiles(&unit->die, &files, nullptr) == 0)
        set_line(unit, place, dwarf_filesrc(files, file, nullptr, nullptr), line);
    VEC_PUSH(&place->lines, (struct source_line){.inlined = function_name(unit->names, die)});
}

/* Of functions that the linker folded into one, only one may add its inlined calls. */
static void restart(struct unit *unit, Dwarf_Die *, size_t at)
{
    struct place *place = &unit->names->places.at[at];

    if (unit->unit_of[at] == unit->number) {
        place->lines.count = 1;
        place->lines.at[0] = (struct source_line){};
    }
}

static void visit_children(struct unit *unit, Dwarf_Die *parent, int depth, bool discarded)
{
    Dwarf_Die die;
    Dwarf_Addr low;

    if (depth == NAMES_MAX_NESTING || dwarf_child(parent, &die) != 0)
        return;
    do {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_subprogram)
            each_place(unit, &die, restart);
        else if (tag == DW_TAG_inlined_subroutine && !discarded)
            each_place(unit, &die, add_inlined);
        visit_children(unit, &die, depth + 1,
                       tag == DW_TAG_subprogram ? dwarf_lowpc(&die, &low) == 0 && low <= 1
                                                : discarded);
    } while (dwarf_siblingof(&die, &die) == 0);
}

/* With split DWARF, the unit in the binary has the ranges and lines, and the one in the .dwo file
 * has the functions. */
static void read_unit(struct unit *unit, Dwarf_CU *cu, Dwarf_Die *top)
{
    Dwarf_Attribute attribute;
    Dwarf_Die split = {};
    uint8_t type = 0;

    unit->places.count = 0;
    each_place(unit, top, claim);
    if (!unit->places.count)
        return;
    dwarf_cu_info(cu, nullptr, &type, nullptr, &split, nullptr, nullptr, nullptr);
    unit->die = type == DW_UT_skeleton && split.addr ? split : *top;
    unit->folder = dwarf_formstring(dwarf_attr(top, DW_AT_comp_dir, &attribute));
    visit_children(unit, &unit->die, 0, false);
    if (!unit->lines)
        return;
    VEC_EACH (place, &unit->places) {
        Dwarf_Line *row = dwarf_getsrc_die(top, (*place)->address);
        int line;
        if (dwarf_lineno(row, &line) == 0)
            set_line(unit, *place, dwarf_linesrc(row, nullptr, nullptr), (uint64_t)line);
    }
}

void names_from_dwarf(struct names *names, Dwarf *dwarf, bool lines)
{
    struct unit unit = {.names = names,
                        .lines = lines,
                        .unit_of = memory_zeroed(names->places.count, sizeof *unit.unit_of)};
    Dwarf_CU *cu = nullptr;
    Dwarf_Die top;

    while (dwarf_get_units(dwarf, cu, &cu, nullptr, nullptr, &top, nullptr) == 0) {
        unit.number++;
        if (top.addr)
            read_unit(&unit, cu, &top);
    }
    free(unit.places.at);
    free(unit.unit_of);
}
