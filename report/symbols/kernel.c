/* Names kernel addresses from /proc/kallsyms, which the kernel is slow to write out. */
#include <stdio.h>
#include <string.h>

#include "report/symbols/names.h"
#include "report/util/file.h"

enum { NAME_SIZE = 512, LINES_TO_SEE_AN_ADDRESS = 4096 };

/* The last symbol between one place and the place before it. */
struct nearest {
    uint64_t start;
    char name[NAME_SIZE]; /* empty if what begins here is not code */
};

static void offer(struct nearest *nearest, uint64_t start, char type, const char *name)
{
    bool code = strchr("tTwW", type) && strcmp(name, "_etext") != 0;

    if (start < nearest->start)
        return;
    if (start == nearest->start && *nearest->name &&
        (!code || strspn(name, "_") >= strspn(nearest->name, "_")))
        return;
    nearest->start = start;
    *stpncpy(nearest->name, name, code ? strnlen(name, NAME_SIZE - 1) : 0) = '\0';
}

/* Returns false if the kernel hides its addresses. */
static bool scan(FILE *file, const struct names *names, struct nearest *nearest)
{
    char line[2 * NAME_SIZE];
    bool shown = false;

    for (size_t lines = 0; fgets(line, sizeof line, file); lines++) {
        char *rest;
        uint64_t start = strtoull(line, &rest, 16);
        shown |= start != 0;
        if (!shown && lines > LINES_TO_SEE_AN_ADDRESS)
            break;
        if (!start || strnlen(rest, sizeof " T x") < sizeof " T x")
            continue;

        char *name = rest + strlen(" T "), *end = name + strcspn(name, "\t\n");
        bool in_module = *end == '\t';
        size_t at = names_first_from(names, start);
        *end = '\0';
        if (at < names->places.count)
            offer(&nearest[at], start, rest[1], name);
        /* The kernel's own symbols come first and in order; on Arm, modules lie below them. */
        else if (!in_module && nearest[0].start)
            break;
    }
    return shown;
}

void names_from_kernel(struct names *names, const char *boot_id)
{
    if (!*boot_id || strcmp(boot_id, file_boot_id()) != 0) {
        names->problem = "the run is from another boot or machine; `pmushim pack` keeps the names";
        return;
    }

    struct nearest *nearest = memory_zeroed(names->places.count, sizeof *nearest);
    FILE *file = fopen("/proc/kallsyms", "re");
    if (!file || !scan(file, names, nearest))
        names->problem = "/proc/kallsyms hides its addresses from this user; report as root";
    if (file)
        fclose(file);

    const struct nearest *symbol = nearest;
    for (size_t i = 0; i < names->places.count; i++) {
        symbol = nearest[i].start ? &nearest[i] : symbol;
        if (*symbol->name) {
            names->places.at[i].name = names_readable(names, symbol->name);
            names->places.at[i].start = symbol->start;
        }
    }
    free(nearest);
}
