#include "report/symbols/names.h"

#include <libiberty/demangle.h>
#include <string.h>

#include "report/symbols/debug_file.h"

size_t names_first_from(const struct names *names, uint64_t address)
{
    size_t low = 0, high = names->places.count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (names->places.at[middle].address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const char *names_readable(struct names *names, const char *symbol)
{
    char *bare = memory_printf("%.*s", (int)strcspn(symbol, "@"), symbol);
    char *demangled = cplus_demangle(bare, DMGL_AUTO);
    const char *name = pool_text(&names->texts, demangled ? demangled : *bare ? bare : symbol);

    free(demangled);
    free(bare);
    return name;
}

static void open_files(struct name_source *source, const struct binary_id *id,
                       const struct name_search *search)
{
    GElf_Shdr header;

    source->problem = binary_open(&source->loaded, id, search->symfs);

    Elf *loaded = source->loaded.elf;
    bool has_symbols = binary_section(loaded, ".symtab", &header);
    /* A debug file of the right build gives names even when the binary is gone. */
    if ((!has_symbols || (search->source && !binary_has_dwarf(loaded))) &&
        debug_file_open(&source->debug, id, loaded, search->symfs))
        source->problem = nullptr;
    else if (!has_symbols)
        debug_file_open_mini(&source->mini, loaded);
    if (search->source)
        dwarf_file_open(&source->dwarf, binary_has_dwarf(loaded) ? loaded : source->debug.elf,
                        search->lines, search->symfs);
    /* A source may stay open, and a run may have more modules than a process has descriptors. */
    binary_let_go(&source->loaded);
    binary_let_go(&source->debug);
    source->opened = true;
}

static void find_in_files(struct names *names, const struct name_source *source,
                          const struct name_search *search)
{
    Elf *loaded = source->loaded.elf;
    Elf *files[] = {loaded, source->debug.elf, source->mini.elf};

    names_from_symbols(names, files, sizeof files / sizeof(Elf *));
    names_from_plt(names, loaded);
    if (source->dwarf.dwarf)
        names_from_dwarf(names, source->dwarf.dwarf, search->lines);
}

void names_find(struct names *names, const struct binary_id *id, const struct name_search *search)
{
    struct name_source own = {}, *source = search->kept ? search->kept : &own;

    if (id->kind == BINARY_KERNEL) {
        names_from_kernel(names, id->path);
        return;
    }
    if (!source->opened)
        open_files(source, id, search);
    names->problem = source->problem;
    find_in_files(names, source, search);
    names_close(&own);
}

void names_close(struct name_source *source)
{
    dwarf_file_close(&source->dwarf);
    binary_close(&source->mini);
    binary_close(&source->debug);
    binary_close(&source->loaded);
    *source = (struct name_source){};
}

void names_free(struct names *names)
{
    VEC_EACH (place, &names->places)
        free(place->lines.at);
    free(names->places.at);
    pool_free(&names->texts);
    *names = (struct names){};
}
