#include "report/symbols/names.h"

#include <libiberty/demangle.h>
#include <string.h>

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

void names_find(struct names *names, const struct binary_id *id, const struct name_search *search)
{
    struct binary binary;

    if (id->kind == BINARY_KERNEL) {
        names_from_kernel(names, id->path);
        return;
    }
    names->problem = binary_open(&binary, id, search->symfs);
    names_from_symbols(names, &binary.elf, 1);
    binary_close(&binary);
}

void names_free(struct names *names)
{
    VEC_EACH (place, &names->places)
        free(place->lines.at);
    free(names->places.at);
    pool_free(&names->texts);
    *names = (struct names){0};
}
