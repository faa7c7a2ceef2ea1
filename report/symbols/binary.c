#include "report/symbols/binary.h"

#include <elfutils/libdwelf.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "include/units.h"
#include "report/util/file.h"
#include "report/util/mapping.h"
#include "report/util/memory.h"

[[gnu::constructor]] static void start_libelf(void)
{
    elf_version(EV_CURRENT);
}

void binary_close(struct binary *binary)
{
    elf_end(binary->elf);
    free(binary->image);
    if (binary->elf && binary->fd >= 0)
        close(binary->fd);
    memset(binary, 0, sizeof *binary);
}

void binary_let_go(struct binary *binary)
{
    if (binary->elf && binary->fd >= 0 && elf_cntl(binary->elf, ELF_C_FDREAD) == 0) {
        close(binary->fd);
        binary->fd = -1;
    }
}

bool binary_open_path(struct binary *binary, const char *path)
{
    struct stat status;
    int fd = file_open_regular(path, &status);

    *binary = (struct binary){};
    if (fd < 0)
        return false;
    mapping_guard();

    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, nullptr);
    if (elf_kind(elf) == ELF_K_ELF) {
        *binary = (struct binary){.elf = elf, .fd = fd};
        return true;
    }
    elf_end(elf);
    close(fd);
    return false;
}

bool binary_open_image(struct binary *binary, void *image, size_t size)
{
    *binary = (struct binary){.elf = elf_memory(image, size), .fd = -1, .image = image};
    if (elf_kind(binary->elf) != ELF_K_ELF)
        binary_close(binary);
    return binary->elf != nullptr;
}

bool binary_has_id(const struct binary *binary, const struct binary_id *id)
{
    const void *found;
    ssize_t size = dwelf_elf_gnu_build_id(binary->elf, &found);

    if (size > (ssize_t)sizeof id->build_id)
        size = sizeof id->build_id;
    return size > 0 && (size_t)size == id->build_id_size &&
           memcmp(found, id->build_id, id->build_id_size) == 0;
}

static bool is_unchanged(const struct binary *binary, const struct binary_id *id)
{
    struct stat status;

    if (id->build_id_size)
        return binary_has_id(binary, id);
    return fstat(binary->fd, &status) == 0 && (uint64_t)status.st_size == id->file_size &&
           (uint64_t)status.st_mtim.tv_sec * NS_PER_SECOND + (uint64_t)status.st_mtim.tv_nsec ==
               id->file_mtime;
}

static const char *open_file(struct binary *binary, const struct binary_id *id, const char *symfs)
{
    const char *roots[] = {symfs, ""};
    const char *problem = "it is missing or unreadable here; give its root with --symfs";

    if (!id->build_id_size && !id->file_size)
        return "it has no build ID, and was replaced or out of reach while it ran; link it with "
               "-Wl,--build-id";
    for (size_t i = symfs ? 0 : 1; i < COUNT_OF(roots); i++) {
        char *path = memory_printf("%s%s%s", roots[i], *roots[i] ? "/" : "", id->path);
        bool opened = binary_open_path(binary, path);
        free(path);
        if (!opened)
            continue;
        if (is_unchanged(binary, id))
            return nullptr;
        binary_close(binary);
        problem = "it has changed since the run; record again, or give the old one with --symfs";
    }
    return problem;
}

/* The tool's own vDSO is the host's, if the kernel is the same. */
static const char *open_vdso(struct binary *binary, const struct binary_id *id)
{
    const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);

    if (header) {
        size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
        void *image = memcpy(memory_zeroed(size, 1), header, size);
        if (binary_open_image(binary, image, size) && !binary_has_id(binary, id))
            binary_close(binary);
    }
    if (binary->elf)
        return nullptr;
    return "it belongs to another kernel; run `pmushim pack` on the machine that recorded it";
}

const char *binary_open(struct binary *binary, const struct binary_id *id, const char *symfs)
{
    *binary = (struct binary){};
    return id->kind == BINARY_VDSO ? open_vdso(binary, id) : open_file(binary, id, symfs);
}

Elf_Scn *binary_section(Elf *elf, const char *name, GElf_Shdr *header)
{
    size_t names;

    if (!elf || elf_getshdrstrndx(elf, &names) != 0)
        return nullptr;
    for (Elf_Scn *section = elf_nextscn(elf, nullptr); section;
         section = elf_nextscn(elf, section)) {
        if (!gelf_getshdr(section, header) || header->sh_type == SHT_NOBITS)
            continue;
        const char *found = elf_strptr(elf, names, header->sh_name);
        if (found && strcmp(found, name) == 0)
            return section;
    }
    return nullptr;
}

bool binary_has_dwarf(Elf *elf)
{
    GElf_Shdr header;

    return binary_section(elf, ".debug_info", &header) ||
           binary_section(elf, ".zdebug_info", &header);
}

const uint8_t *binary_bytes(Elf *elf, uint64_t address, size_t *size)
{
    size_t file_size;
    const uint8_t *file = (const uint8_t *)elf_rawfile(elf, &file_size);
    GElf_Phdr segment;

    for (int i = 0; file && gelf_getphdr(elf, i, &segment); i++) {
        uint64_t offset = address - segment.p_vaddr;
        if (segment.p_type != PT_LOAD || offset >= segment.p_filesz ||
            segment.p_offset > file_size || segment.p_filesz > file_size - segment.p_offset)
            continue;
        *size = segment.p_filesz - offset;
        return file + segment.p_offset + offset;
    }
    return nullptr;
}

void binary_id_text(const struct binary_id *id, char text[BUILD_ID_TEXT_SIZE])
{
    *text = '\0';
    for (size_t i = 0; i < id->build_id_size; i++)
        snprintf(text + 2 * i, 3, "%02x", id->build_id[i]);
}
