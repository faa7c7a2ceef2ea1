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

static void find_in_files(struct names *names, const struct binary_id *id,
                          const struct name_search *search)
{
    struct binary loaded, debug = {0}, mini = {0};
    GElf_Shdr header;

    names->problem = binary_open(&loaded, id, search->symfs);

    bool has_symbols = binary_section(loaded.elf, ".symtab", &header);
    /* A debug file of the right build gives names even when the binary is gone. */
    if ((!has_symbols || (search->source && !binary_has_dwarf(loaded.elf))) &&
        debug_file_open(&debug, id, loaded.elf, search->symfs))
        names->problem = NULL;
    else if (!has_symbols)
        debug_file_open_mini(&mini, loaded.elf);

    Elf *files[] = {loaded.elf, debug.elf, mini.elf};
    Elf *described = binary_has_dwarf(loaded.elf) ? loaded.elf : debug.elf;
    names_from_symbols(names, files, sizeof files / sizeof(Elf *));
    names_from_plt(names, loaded.elf);
    if (search->source && described)
        names_from_dwarf(names, described, search->symfs);
    binary_close(&mini);
    binary_close(&debug);
    binary_close(&loaded);
}

void names_find(struct names *names, const struct binary_id *id, const struct name_search *search)
{
    if (id->kind == BINARY_KERNEL)
        names_from_kernel(names, id->path);
    else
        find_in_files(names, id, search);
}

void names_free(struct names *names)
{
    VEC_EACH (place, &names->places)
        free(place->lines.at);
    free(names->places.at);
    pool_free(&names->texts);
    *names = (struct names){0};
}
