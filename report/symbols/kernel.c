/* Names kernel addresses from /proc/kallsyms. The kernel is slow to write that out, so it is read
 * once for all the models of this process, and no further than they need. */
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "config/span.h"
#include "report/symbols/names.h"
#include "report/util/file.h"

enum { BLOCK_SIZE = 1 << 16, BYTES_TO_SEE_AN_ADDRESS = 1 << 18 };

struct symbol {
    uint64_t start;
    size_t name; /* its place in the text; the name is empty if what begins here is not code */
};

static struct {
    pthread_mutex_t lock;
    bool opened;
    int fd; /* -1 after the end. stdio would seek at exit, for which the kernel writes it all again
             */
    uint64_t first, reached;    /* the kernel's own symbols have been read between these */
    VEC(struct symbol) symbols; /* in order of address */
    VEC(char) text;
    size_t parsed;
} kernel = {.lock = PTHREAD_MUTEX_INITIALIZER};

static int by_start(const void *left, const void *right)
{
    const struct symbol *a = left, *b = right;

    return a->start != b->start ? ORDER(a->start, b->start) : ORDER(a->name, b->name);
}

/* Takes "ADDRESS TYPE NAME", with a tab and more if it is a module's. */
static void take_line(char *line, char *end)
{
    char *type = strchrnul(line, ' ') + 1, *name = type + strlen("T ");
    uint64_t start;

    if (name >= end || !span_integer((struct span){line, (size_t)(type - 1 - line)}, 16, &start) ||
        !start)
        return;

    char *tab = strchrnul(name, '\t');
    *tab = '\0';
    if (!strchr("tTwW", *type) || strcmp(name, "_etext") == 0)
        name = end;
    VEC_PUSH(&kernel.symbols, (struct symbol){start, (size_t)(name - kernel.text.at)});
    kernel.first = kernel.first ? kernel.first : start;
    kernel.reached = tab < end ? kernel.reached : start;
}

static void read_block(void)
{
    VEC_ROOM(&kernel.text, BLOCK_SIZE);

    /* NOLINTNEXTLINE(*CriticalSection): whoever waits for the lock is waiting for this text. */
    ssize_t size = read(kernel.fd, kernel.text.at + kernel.text.count, BLOCK_SIZE);
    if (size <= 0 || (!kernel.first && kernel.parsed > BYTES_TO_SEE_AN_ADDRESS)) {
        close(kernel.fd);
        kernel.fd = -1;
        return;
    }
    kernel.text.count += (size_t)size;
    for (char *end;
         (end = memchr(kernel.text.at + kernel.parsed, '\n', kernel.text.count - kernel.parsed));) {
        *end = '\0';
        take_line(kernel.text.at + kernel.parsed, end);
        kernel.parsed = (size_t)(end + 1 - kernel.text.at);
    }
}

/* The kernel's own symbols come first and in order; on Arm, modules lie below them. */
static void read_symbols(uint64_t lowest, uint64_t highest)
{
    size_t sorted = kernel.symbols.count;

    if (!kernel.opened)
        kernel.fd = open("/proc/kallsyms", O_RDONLY | O_CLOEXEC);
    kernel.opened = true;
    while (kernel.fd >= 0 && (kernel.reached <= highest || kernel.first > lowest))
        read_block();
    for (sorted += !sorted; sorted < kernel.symbols.count; sorted++)
        if (kernel.symbols.at[sorted].start < kernel.symbols.at[sorted - 1].start)
            VEC_SORT(&kernel.symbols, by_start);
}

/* Of the names for one address, which end at last, the first with the fewest underscores. */
static const char *plainest_name(size_t last)
{
    const struct symbol *symbols = kernel.symbols.at;
    const char *best = "";

    for (size_t i = last + 1; i-- && symbols[i].start == symbols[last].start;) {
        const char *name = kernel.text.at + symbols[i].name;
        if (*name && (!*best || strspn(name, "_") <= strspn(best, "_")))
            best = name;
    }
    return best;
}

static void name_places(struct names *names)
{
    size_t after = 0;

    VEC_EACH (place, &names->places) {
        while (after < kernel.symbols.count && kernel.symbols.at[after].start <= place->address)
            after++;

        const char *name = after ? plainest_name(after - 1) : "";
        if (*name) {
            place->name = names_readable(names, name);
            place->start = kernel.symbols.at[after - 1].start;
        }
    }
}

void names_from_kernel(struct names *names, const char *boot_id)
{
    if (!*boot_id || strcmp(boot_id, file_boot_id()) != 0) {
        names->problem = "the run is from another boot or machine; `pmushim pack` keeps the names";
        return;
    }
    pthread_mutex_lock(&kernel.lock);
    read_symbols(names->places.at[0].address, names->places.at[names->places.count - 1].address);
    if (!kernel.symbols.count)
        names->problem = "/proc/kallsyms hides its addresses from this user; report as root";
    name_places(names);
    pthread_mutex_unlock(&kernel.lock);
}
