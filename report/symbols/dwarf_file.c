#include "report/symbols/dwarf_file.h"

#include <elfutils/libdwelf.h>
#include <libdeflate.h>
#include <string.h>

#include "config/span.h"
#include "report/symbols/debug_file.h"

enum { DEFLATE_BEST_RATIO = 1032 };

/* libdeflate takes a third of the time of libelf's zlib. What it cannot unpack is left to libelf,
 * and so is a size that finds no memory: the file may be damaged, which must not end the report. */
static void unpack(struct dwarf_file *file, Elf *elf, Elf_Scn *section, GElf_Shdr *header)
{
    size_t skip = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT);
    /* Older releases of libdw read the one, and newer ones the other. */
    Elf_Data *data = elf_getdata(section, nullptr), *raw = elf_rawdata(section, nullptr);
    GElf_Chdr packing;

    if (!data || !raw || !gelf_getchdr(section, &packing) || packing.ch_type != ELFCOMPRESS_ZLIB ||
        raw->d_size < skip || packing.ch_size / DEFLATE_BEST_RATIO > raw->d_size)
        return;

    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    void *bytes = malloc(packing.ch_size);
    VEC_PUSH(&file->unpacked, bytes);
    header->sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
    header->sh_size = packing.ch_size;
    if (decompressor && bytes &&
        libdeflate_zlib_decompress(decompressor, (char *)raw->d_buf + skip, raw->d_size - skip,
                                   bytes, packing.ch_size, nullptr) == LIBDEFLATE_SUCCESS &&
        gelf_update_shdr(section, header))
        *data = *raw = (Elf_Data){bytes, ELF_T_BYTE, EV_CURRENT, packing.ch_size, 0, 1};
    libdeflate_free_decompressor(decompressor);
}

/* libdw unpacks every compressed section that it knows by name, so those that are not read lose
 * theirs. */
static Dwarf *open_dwarf(struct dwarf_file *file, Elf *elf, bool lines)
{
    GElf_Shdr header;
    size_t names;

    if (!elf || elf_getshdrstrndx(elf, &names) != 0)
        return nullptr;
    for (Elf_Scn *section = elf_nextscn(elf, nullptr); section;
         section = elf_nextscn(elf, section)) {
        const char *text = gelf_getshdr(section, &header) && header.sh_flags & SHF_COMPRESSED
                               ? elf_strptr(elf, names, header.sh_name)
                               : nullptr;
        struct span name = span_of(text ? text : "");
        if (!span_take(&name, ".debug_"))
            continue;
        if (span_among(name, "loclists|loc|macro|macinfo|frame|pubnames|pubtypes|names|"
                             "gnu_pubnames|gnu_pubtypes") ||
            (!lines && span_is(name, "line"))) {
            header.sh_name = 0;
            gelf_update_shdr(section, &header);
        } else {
            unpack(file, elf, section, &header);
        }
    }
    return dwarf_begin_elf(elf, DWARF_C_READ, nullptr);
}

/* dwz moves what a package's files have in common to a file of its own. libdw finds that under /,
 * but not under another root or on a server. */
static void open_shared(struct dwarf_file *file, bool lines, const char *symfs)
{
    struct binary_id id = {.kind = BINARY_FILE};
    const void *bytes;
    ssize_t size = dwelf_dwarf_gnu_debugaltlink(file->dwarf, &id.path, &bytes);

    if (size <= 0 || size > (ssize_t)sizeof id.build_id || dwarf_getalt(file->dwarf))
        return;
    id.build_id_size = (size_t)size;
    memcpy(id.build_id, bytes, id.build_id_size);
    if (binary_open(&file->shared_file, &id, symfs) &&
        !debug_file_open(&file->shared_file, &id, nullptr, symfs))
        return;
    file->shared = open_dwarf(file, file->shared_file.elf, lines);
    dwarf_setalt(file->dwarf, file->shared);
    binary_let_go(&file->shared_file);
}

void dwarf_file_open(struct dwarf_file *file, Elf *elf, bool lines, const char *symfs)
{
    *file = (struct dwarf_file){};
    file->dwarf = open_dwarf(file, elf, lines);
    if (file->dwarf)
        open_shared(file, lines, symfs);
}

void dwarf_file_close(struct dwarf_file *file)
{
    dwarf_end(file->dwarf);
    dwarf_end(file->shared);
    binary_close(&file->shared_file);
    VEC_EACH (bytes, &file->unpacked)
        free(*bytes);
    free(file->unpacked.at);
    *file = (struct dwarf_file){};
}
