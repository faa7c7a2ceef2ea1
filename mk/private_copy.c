/* Usage: private_copy FILE PATTERN...
 * Edits a copy of a shared library, so that the shim can load it quickly and unseen. The copy loses
 * its name and search path, and binds to its own symbols first. Libraries and symbols that match a
 * pattern are no longer needed. patchelf cannot drop a library whose symbols have versions. */
#include <elf.h>
#include <err.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static char *file;
static char **patterns;

struct table {
    void *start;
    size_t size;
    const char *names;
    Elf64_Shdr *section;
};

static struct table table_of(Elf64_Word type)
{
    const Elf64_Ehdr *header = (void *)file;
    Elf64_Shdr *sections = (void *)(file + header->e_shoff);
    for (Elf64_Shdr *at = sections; at < sections + header->e_shnum; at++)
        if (at->sh_type == type)
            return (struct table){file + at->sh_offset, at->sh_size,
                                  file + sections[at->sh_link].sh_offset, at};
    return (struct table){};
}

static bool is_unneeded(const char *name)
{
    for (char **pattern = patterns; *pattern; pattern++)
        if (fnmatch(*pattern, name, 0) == 0)
            return true;
    return false;
}

static void weaken_symbols(void)
{
    struct table table = table_of(SHT_DYNSYM);
    Elf64_Sym *symbols = table.start;
    for (size_t i = 1; i < table.size / sizeof *symbols; i++)
        if (symbols[i].st_shndx == SHN_UNDEF && is_unneeded(table.names + symbols[i].st_name))
            symbols[i].st_info = ELF64_ST_INFO(STB_WEAK, ELF64_ST_TYPE(symbols[i].st_info));
}

static void forget_versions(const Elf64_Verneed *need)
{
    struct table table = table_of(SHT_GNU_versym);
    Elf64_Versym *versions = table.start;
    const char *at = (const char *)need + need->vn_aux;
    for (unsigned left = need->vn_cnt; left; left--) {
        const Elf64_Vernaux *version = (const void *)at;
        for (size_t i = 0; i < table.size / sizeof *versions; i++)
            if (versions[i] == version->vna_other)
                versions[i] = VER_NDX_GLOBAL;
        at += version->vna_next;
    }
}

/* The loader wants each library that this list names. Returns its section, if there is one. */
static const Elf64_Shdr *drop_versions(void)
{
    struct table table = table_of(SHT_GNU_verneed);
    Elf64_Verneed *last = nullptr;
    for (char *at = table.start; at;) {
        Elf64_Verneed *need = (void *)at;
        Elf64_Word step = need->vn_next;
        if (!is_unneeded(table.names + need->vn_file)) {
            last = need;
        } else if (last) {
            last->vn_next = step ? last->vn_next + step : 0;
        } else {
            table.section->sh_addr += step;
            table.section->sh_offset += step;
            table.section->sh_size -= step;
        }
        if (need != last) {
            forget_versions(need);
            table.section->sh_info--;
        }
        at = step ? at + step : nullptr;
    }
    return table.section;
}

static void edit_entries(void)
{
    struct table table = table_of(SHT_DYNAMIC);
    const Elf64_Shdr *needs = drop_versions();
    Elf64_Dyn *out = table.start;
    for (const Elf64_Dyn *in = out; in && in->d_tag != DT_NULL; in++) {
        Elf64_Dyn entry = *in;
        if (entry.d_tag == DT_SONAME)
            entry = (Elf64_Dyn){.d_tag = DT_SYMBOLIC};
        else if (entry.d_tag == DT_VERNEED && needs)
            entry.d_un.d_ptr = needs->sh_addr;
        else if (entry.d_tag == DT_VERNEEDNUM && needs)
            entry.d_un.d_val = needs->sh_info;
        if (entry.d_tag != DT_RPATH && entry.d_tag != DT_RUNPATH &&
            (entry.d_tag != DT_NEEDED || !is_unneeded(table.names + entry.d_un.d_val)))
            *out++ = entry;
    }
    if (!out)
        errx(1, "the file is no shared library");
    *out = (Elf64_Dyn){.d_tag = DT_NULL};
}

int main(int argc, char **argv)
{
    if (argc < 2)
        errx(2, "usage: private_copy FILE PATTERN...");
    int fd = open(argv[1], O_RDWR);
    if (fd < 0)
        err(1, "%s", argv[1]);
    file = mmap(nullptr, (size_t)lseek(fd, 0, SEEK_END), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (file == MAP_FAILED || memcmp(file, ELFMAG, SELFMAG) != 0 || file[EI_CLASS] != ELFCLASS64)
        errx(1, "%s cannot be changed, or is no 64-bit ELF file", argv[1]);
    patterns = argv + 2;
    weaken_symbols();
    edit_entries();
    return 0;
}
