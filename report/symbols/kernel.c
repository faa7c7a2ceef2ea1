/* Names kernel addresses from /proc/kallsyms, which the kernel is slow to write out. */
#include <stdio.h>
#include <string.h>

#include "report/symbols/names.h"
#include "report/util/file.h"

enum { LINE_SIZE = 1024, LINES_TO_SEE_AN_ADDRESS = 4096 };

static int by_start(const void *left, const void *right)
{
    const struct kernel_symbol *a = left, *b = right;

    return a->start != b->start ? ORDER(a->start, b->start) : ORDER(a->name, b->name);
}

static void add_symbol(struct name_source *source, uint64_t start, char type, const char *name)
{
    bool code = strchr("tTwW", type) && strcmp(name, "_etext") != 0;

    VEC_PUSH(&source->symbols, (struct kernel_symbol){start, source->texts.count});
    for (; code && *name; name++)
        VEC_PUSH(&source->texts, *name);
    VEC_PUSH(&source->texts, '\0');
}

/* Reads at least the symbols that addresses from lowest to highest need. */
static void read_symbols(struct name_source *source, FILE *file, uint64_t lowest, uint64_t highest)
{
    char line[LINE_SIZE];
    uint64_t last = 0;
    bool in_order = true;

    for (size_t lines = 0; fgets(line, sizeof line, file); lines++) {
        char *rest;
        uint64_t start = strtoull(line, &rest, 16);
        if (!start && !last && lines > LINES_TO_SEE_AN_ADDRESS)
            break;
        if (!start || strnlen(rest, sizeof " T x") < sizeof " T x")
            continue;

        char *name = rest + strlen(" T "), *end = name + strcspn(name, "\t\n");
        /* The kernel's own symbols come first and in order; on Arm, modules lie below them. */
        if (start > highest && *end != '\t' && last && source->symbols.at[0].start <= lowest)
            break;
        *end = '\0';
        add_symbol(source, start, rest[1], name);
        in_order &= start >= last;
        last = start;
    }
    if (!in_order)
        VEC_SORT(&source->symbols, by_start);
}

void names_open_kernel(struct name_source *source, const char *boot_id, const struct names *only)
{
    if (!*boot_id || strcmp(boot_id, file_boot_id()) != 0) {
        source->problem = "the run is from another boot or machine; `pmushim pack` keeps the names";
        return;
    }

    FILE *file = fopen("/proc/kallsyms", "re");
    if (file) {
        read_symbols(source, file, only ? only->places.at[0].address : 0,
                     only ? only->places.at[only->places.count - 1].address : UINT64_MAX);
        fclose(file);
    }
    if (!source->symbols.count)
        source->problem = "/proc/kallsyms hides its addresses from this user; report as root";
}

/* Of the names for one address, which end at last, the first with the fewest underscores. */
static const char *plainest_name(const struct name_source *source, size_t last)
{
    const struct kernel_symbol *symbols = source->symbols.at;
    const char *best = "";

    for (size_t i = last + 1; i-- && symbols[i].start == symbols[last].start;) {
        const char *name = source->texts.at + symbols[i].name;
        if (*name && (!*best || strspn(name, "_") <= strspn(best, "_")))
            best = name;
    }
    return best;
}

void names_from_kernel(struct names *names, const struct name_source *source)
{
    size_t after = 0;

    VEC_EACH (place, &names->places) {
        while (after < source->symbols.count && source->symbols.at[after].start <= place->address)
            after++;

        const char *name = after ? plainest_name(source, after - 1) : "";
        if (*name) {
            place->name = names_readable(names, name);
            place->start = source->symbols.at[after - 1].start;
        }
    }
}
