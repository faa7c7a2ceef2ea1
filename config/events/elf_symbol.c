#include "config/events/elf_symbol.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { VERSION_HIDDEN = 0x8000 };

struct image {
    const char *bytes;
    size_t size;
    Elf64_Ehdr header;
};

static const char not_elf[] = "the file is not a readable 64-bit ELF file; check the path";

/* Copies one entry of a table, if the file holds it. */
static bool fetch(const struct image *image, uint64_t table, size_t index, void *entry, size_t size)
{
    if (table > image->size || index >= (image->size - table) / size)
        return false;
    memcpy(entry, image->bytes + table + index * size, size);
    return true;
}

static bool fetch_section(const struct image *image, size_t index, Elf64_Shdr *section)
{
    return index < image->header.e_shnum &&
           fetch(image, image->header.e_shoff, index, section, sizeof *section);
}

/* A library keeps old versions of a function for old programs; new ones call the default. */
static bool is_old_version(const struct image *image, size_t table, size_t symbol)
{
    Elf64_Shdr section;
    Elf64_Half version;

    for (size_t i = 0; fetch_section(image, i, &section); i++)
        if (section.sh_type == SHT_GNU_versym && section.sh_link == table)
            return fetch(image, section.sh_offset, symbol, &version, sizeof version) &&
                   version & VERSION_HIDDEN;
    return false;
}

static bool has_name(const struct image *image, uint64_t at, struct span name)
{
    return at < image->size && name.size < image->size - at &&
           !memcmp(image->bytes + at, name.at, name.size) && !image->bytes[at + name.size];
}

static bool find_symbol(const struct image *image, struct span name, Elf64_Sym *symbol)
{
    Elf64_Shdr table;
    Elf64_Shdr names;

    for (size_t i = 0; fetch_section(image, i, &table); i++) {
        if ((table.sh_type != SHT_SYMTAB && table.sh_type != SHT_DYNSYM) ||
            !fetch_section(image, table.sh_link, &names))
            continue;
        for (size_t j = 0; j < table.sh_size / sizeof *symbol &&
                           fetch(image, table.sh_offset, j, symbol, sizeof *symbol);
             j++)
            if (symbol->st_shndx != SHN_UNDEF &&
                has_name(image, names.sh_offset + symbol->st_name, name) &&
                !is_old_version(image, i, j))
                return true;
    }
    return false;
}

static const char *offset_in(struct image *image, struct span name, uint64_t *offset)
{
    Elf64_Sym symbol;
    Elf64_Shdr section;

    if (!fetch(image, 0, 0, &image->header, sizeof image->header) ||
        memcmp(image->header.e_ident, ELFMAG, SELFMAG) != 0 ||
        image->header.e_ident[EI_CLASS] != ELFCLASS64)
        return not_elf;
    if (!find_symbol(image, name, &symbol))
        return "the file defines no such symbol; see `nm -D`, or give a file offset";
    if (ELF64_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC)
        return "the loader picks one of several functions for this name; name that one";
    if (!fetch_section(image, symbol.st_shndx, &section) || !(section.sh_flags & SHF_EXECINSTR))
        return "it is not code; watch data with mem:ADDRESS";
    *offset = symbol.st_value - section.sh_addr + section.sh_offset;
    return nullptr;
}

const char *elf_function_offset(const char *path, struct span name, uint64_t *offset)
{
    struct stat status;

    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return not_elf;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return not_elf;
    struct image image = {.size = (size_t)status.st_size};
    void *bytes = mmap(nullptr, image.size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (bytes == MAP_FAILED)
        return not_elf;
    image.bytes = bytes;
    const char *why = offset_in(&image, name, offset);
    munmap(bytes, image.size);
    return why;
}
