/* Prints its pid, then generates a function that calls burn_cpu and does as its arguments say:
 *   map NAME    names the function in a perf map       run SECONDS   calls it
 *   dump NAME   names it in a buffered jitdump         move          moves it, and says so there
 *   pad LINES   adds other lines to the map            remap         empties the map
 *   fork        goes on in a child, and waits          kill          ends by SIGKILL
 *   pause       waits for a line on stdin              flush         writes out the jitdump */
#include <sys/mman.h>

#include "tests/hosts/host.h"

#if defined(__x86_64__)
/* push %rbp; mov %rsp,%rbp; call *%rdi; pop %rbp; ret */
static const unsigned char function[] = {0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3};
#else
/* stp x29,x30,[sp,-16]!; mov x29,sp; blr x0; ldp x29,x30,[sp],16; ret */
static const unsigned function[] = {0xa9bf7bfd, 0x910003fd, 0xd63f0000, 0xa8c17bfd, 0xd65f03c0};
#endif

static char *code;
static FILE *map, *dump;

static void put_code(char *at)
{
    code = memcpy(at, function, sizeof function);
    __builtin___clear_cache(code, code + sizeof function);
}

static void add_line(const char *mode, const void *start, const char *name)
{
    char path[32];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    CHECK((map = fopen(path, mode)) != nullptr);
    if (name)
        fprintf(map, "%lx %zx %s\n", (unsigned long)start, sizeof function, name);
}

static void add_record(unsigned id, const unsigned long *fields, size_t size, const char *name)
{
    struct timespec now;
    if (!dump) {
        char path[32];
        unsigned header[10] = {0x4a695444, 1, sizeof header};
        snprintf(path, sizeof path, "jit-%d.dump", getpid());
        CHECK((dump = fopen(path, "w+")) != nullptr);
        CHECK(mmap(nullptr, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(dump), 0) != MAP_FAILED);
        fwrite(header, sizeof header, 1, dump);
    }
    clock_gettime(CLOCK_MONOTONIC, &now);
    size_t rest = name ? strlen(name) + 1 + sizeof function : 0;
    unsigned long prefix[] = {id | (24 + size + rest) << 32, now.tv_sec * 1000000000 + now.tv_nsec,
                              0};
    fwrite(prefix, sizeof prefix, 1, dump);
    fwrite(fields, size, 1, dump);
    if (name) {
        fwrite(name, strlen(name) + 1, 1, dump);
        fwrite(function, sizeof function, 1, dump);
    }
}

static bool is(char **word, const char *command)
{
    return strcmp(*word, command) == 0;
}

static void write_map(char **word)
{
    add_line(is(word, "remap") ? "w" : "a", code, is(word, "map") ? word[1] : nullptr);
    for (long i = is(word, "pad") ? strtol(word[1], nullptr, 10) : 0; i > 0; i--)
        fprintf(map, "%lx 40 other_function_%ld\n", (1L << 44) + i * 64, i);
    fclose(map);
}

int main(int argc, char **argv)
{
    put_code(mmap(nullptr, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS,
                  -1, 0));
    dprintf(STDOUT_FILENO, "%d\n", getpid());
    for (char **word = argv + 1; *word; word++) {
        unsigned long at = (unsigned long)code;
        if (is(word, "map") || is(word, "pad") || is(word, "remap")) {
            write_map(word);
        } else if (is(word, "dump")) {
            add_record(0, (unsigned long[]){at, at, sizeof function, 0}, 32, word[1]);
        } else if (is(word, "move")) {
            put_code(code + 64);
            add_record(1, (unsigned long[]){at + 64, at, at + 64, sizeof function, 0}, 40, nullptr);
        } else if (is(word, "run")) {
            ((void (*)(void *, double))code)(burn_cpu, strtod(word[1], nullptr));
        } else if (is(word, "fork") && fork()) {
            return wait(nullptr) < 0;
        } else if (is(word, "flush")) {
            fflush(dump);
        } else if (is(word, "kill")) {
            raise(SIGKILL);
        } else if (is(word, "pause")) {
            CHECK(getchar() != EOF);
        }
    }
    return 0;
}
