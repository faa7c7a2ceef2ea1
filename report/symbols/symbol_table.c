/* Names places after ELF symbols. A symbol names only the bytes that it says it covers. */
#include <string.h>

#include "report/symbols/names.h"

struct candidate {
    const char *name;
    uint64_t start, size;
    bool local;
};

struct scan {
    struct names *names;
    struct candidate *best; /* for each place */
    VEC(struct candidate) unsized;
};

/* The innermost symbol wins. Of aliases, the one that a programmer would have typed does. */
static bool is_better(const struct candidate *a, const struct candidate *b)
{
    if (!b->name)
        return true;

    const int verdicts[] = {
        ORDER(b->start, a->start),
        ORDER(a->local, b->local),
        ORDER(strspn(a->name, "_"), strspn(b->name, "_")),
        ORDER(strcspn(a->name, "@"), strcspn(b->name, "@")),
        strcmp(a->name, b->name),
    };
    for (size_t i = 0; i < COUNT_OF(verdicts); i++)
        if (verdicts[i])
            return verdicts[i] < 0;
    return false;
}

static bool is_code(const GElf_Sym *symbol)
{
    unsigned type = GELF_ST_TYPE(symbol->st_info);

    return symbol->st_shndx != SHN_UNDEF && symbol->st_shndx != SHN_ABS &&
           (type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_NOTYPE);
}

static void offer(struct scan *scan, Elf *elf, size_t strings, const GElf_Sym *symbol)
{
    const struct place *places = scan->names->places.at;
    size_t count = scan->names->places.count, at = names_first_from(scan->names, symbol->st_value);

    if (symbol->st_size &&
        (at == count || places[at].address - symbol->st_value >= symbol->st_size))
        return;

    struct candidate candidate = {elf_strptr(elf, strings, symbol->st_name), symbol->st_value,
                                  symbol->st_size, GELF_ST_BIND(symbol->st_info) == STB_LOCAL};
    /* Arm's "$x" and "$d" only tell code from data. */
    if (!candidate.name || !*candidate.name || (!candidate.size && *candidate.name == '$'))
        return;
    if (!candidate.size)
        VEC_PUSH(&scan->unsized, candidate);
    for (; at < count && places[at].address - candidate.start < candidate.size; at++)
        if (is_better(&candidate, &scan->best[at]))
            scan->best[at] = candidate;
}

static void scan_file(struct scan *scan, Elf *elf)
{
    for (Elf_Scn *section = elf_nextscn(elf, nullptr); section;
         section = elf_nextscn(elf, section)) {
        GElf_Shdr header;
        GElf_Sym symbol;
        if (!gelf_getshdr(section, &header) ||
            (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
            continue;
        Elf_Data *data = elf_getdata(section, nullptr);
        for (int i = 0; gelf_getsym(data, i, &symbol); i++)
            if (is_code(&symbol))
                offer(scan, elf, header.sh_link, &symbol);
    }
}

/* Assembly often gives no size. Such a symbol names the unwind-table range that it begins. */
static void offer_unsized(struct scan *scan, const struct candidate *candidate)
{
    const struct place *places = scan->names->places.at;

    for (size_t at = names_first_from(scan->names, candidate->start);
         at < scan->names->places.count && places[at].size && places[at].start == candidate->start;
         at++)
        if (!scan->best[at].size && is_better(candidate, &scan->best[at]))
            scan->best[at] = *candidate;
}

void names_from_symbols(struct names *names, Elf *const *files, size_t count)
{
    struct scan scan = {names, memory_zeroed(names->places.count, sizeof *scan.best), {0}};
    struct place *places = names->places.at;

    for (size_t i = 0; i < count; i++)
        if (files[i])
            scan_file(&scan, files[i]);
    for (size_t i = 0; i < names->places.count; i++) {
        places[i].start = scan.best[i].start;
        places[i].size = scan.best[i].size;
    }
    if (files[0])
        names_from_unwind_table(names, files[0]);
    VEC_EACH (candidate, &scan.unsized)
        offer_unsized(&scan, candidate);
    for (size_t i = 0; i < names->places.count; i++) {
        if (i && scan.best[i].name == scan.best[i - 1].name)
            places[i].name = places[i - 1].name;
        else if (scan.best[i].name)
            places[i].name = names_readable(names, scan.best[i].name);
    }
    free(scan.unsized.at);
    free(scan.best);
}
