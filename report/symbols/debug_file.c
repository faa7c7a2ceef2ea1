#include "report/symbols/debug_file.h"

#include <dlfcn.h>
#include <elfutils/libdwelf.h>
#include <lzma.h>
#include <string.h>
#include <unistd.h>

#include "report/util/memory.h"

#define DEBUG_ROOT "/usr/lib/debug"

enum { MINI_MAX_SIZE = 1 << 30 };

struct wanted {
    const struct binary_id *id;
    const char *link; /* the debuglink's name, or nullptr */
    GElf_Word link_crc;
};

static bool is_wanted(const struct binary *debug, const struct wanted *wanted)
{
    size_t size;
    const uint8_t *bytes = (const uint8_t *)elf_rawfile(debug->elf, &size);
    GElf_Shdr header;

    /* A debuglink may have the name of the stripped file itself. */
    if (!binary_section(debug->elf, ".symtab", &header) && !binary_has_dwarf(debug->elf))
        return false;
    if (wanted->id->build_id_size)
        return binary_has_id(debug, wanted->id);
    return bytes && lzma_crc32(bytes, size, 0) == wanted->link_crc;
}

/* Frees path. */
static bool try_path(struct binary *debug, const struct wanted *wanted, char *path)
{
    if (path && binary_open_path(debug, path) && !is_wanted(debug, wanted))
        binary_close(debug);
    free(path);
    return debug->elf != nullptr;
}

static bool try_link(struct binary *debug, const struct wanted *wanted, const char *root)
{
    static const struct {
        const char *before, *after;
    } places[] = {{"", ""}, {"", ".debug/"}, {DEBUG_ROOT, ""}};
    char *real = *root ? nullptr : realpath(wanted->id->path, nullptr);
    const char *paths[] = {wanted->id->path, real};

    for (size_t i = 0; i < COUNT_OF(paths) && paths[i]; i++)
        for (size_t j = 0; j < COUNT_OF(places) && !debug->elf; j++)
            try_path(debug, wanted,
                     memory_printf("%s%s%.*s%s%s", root, places[j].before,
                                   (int)(basename(paths[i]) - paths[i]), paths[i], places[j].after,
                                   wanted->link));
    free(real);
    return debug->elf != nullptr;
}

static bool try_root(struct binary *debug, const struct wanted *wanted, const char *root)
{
    char id[BUILD_ID_TEXT_SIZE];

    binary_id_text(wanted->id, id);
    if (*id &&
        try_path(debug, wanted,
                 memory_printf("%s" DEBUG_ROOT "/.build-id/%.2s/%s.debug", root, id, id + 2)))
        return true;
    return wanted->link && try_link(debug, wanted, root);
}

/* Returns the path of the download, for free(), or nullptr. The library is loaded only now: it is
 * optional, and its HTTP and TLS libraries take longer to load than a whole report. */
static char *ask_debuginfod(const struct binary_id *id)
{
    const char *urls = getenv("DEBUGINFOD_URLS");
    void *library =
        urls && *urls && id->build_id_size ? dlopen("libdebuginfod.so.1", RTLD_LAZY) : nullptr;

    if (!library)
        return nullptr;

    void *(*begin)(void) = dlsym(library, "debuginfod_begin");
    int (*find)(void *, const uint8_t *, int, char **) =
        dlsym(library, "debuginfod_find_debuginfo");
    void (*end)(void *) = dlsym(library, "debuginfod_end");
    void *client = begin();
    char *path = nullptr;

    if (!client)
        return nullptr;

    int fd = find(client, id->build_id, (int)id->build_id_size, &path);
    end(client);
    if (fd < 0)
        return nullptr;
    close(fd);
    return path;
}

bool debug_file_open(struct binary *debug, const struct binary_id *id, Elf *elf, const char *symfs)
{
    struct wanted wanted = {.id = id};

    *debug = (struct binary){};
    if (elf)
        wanted.link = dwelf_elf_gnu_debuglink(elf, &wanted.link_crc);
    return (symfs && try_root(debug, &wanted, symfs)) || try_root(debug, &wanted, "") ||
           try_path(debug, &wanted, ask_debuginfod(id));
}

bool debug_file_open_mini(struct binary *mini, Elf *elf)
{
    GElf_Shdr header;
    Elf_Data *packed = elf_rawdata(binary_section(elf, ".gnu_debugdata", &header), nullptr);

    *mini = (struct binary){};
    if (!packed || !packed->d_size)
        return false;
    for (size_t room = 16 * packed->d_size; room <= MINI_MAX_SIZE; room *= 4) {
        uint64_t memory_limit = MINI_MAX_SIZE;
        size_t taken = 0, size = 0;
        uint8_t *image = memory_resize(nullptr, room, 1);
        lzma_ret result = lzma_stream_buffer_decode(&memory_limit, 0, nullptr, packed->d_buf,
                                                    &taken, packed->d_size, image, &size, room);
        if (result == LZMA_OK)
            return binary_open_image(mini, image, size);
        free(image);
        if (result != LZMA_BUF_ERROR)
            break;
    }
    return false;
}
