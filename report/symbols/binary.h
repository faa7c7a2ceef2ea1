/* Opens the very file that a run loaded, and never another build of it. */
#ifndef PMUSHIM_REPORT_SYMBOLS_BINARY_H
#define PMUSHIM_REPORT_SYMBOLS_BINARY_H

#include <gelf.h>
#include <stdint.h>

enum binary_kind { BINARY_NONE, BINARY_FILE, BINARY_VDSO, BINARY_KERNEL };

struct binary_id {
    enum binary_kind kind;
    const char *path; /* as the host had it, which may not be UTF-8; for the kernel, the boot ID */
    uint8_t build_id[32];
    size_t build_id_size;
    uint64_t file_size, file_mtime; /* identify a file that has no build ID */
};

/* All zeroes is a closed one. */
struct binary {
    Elf *elf;
    int fd;      /* or -1 */
    void *image; /* the bytes, if it is not read from fd */
};

/* Opens a BINARY_FILE or BINARY_VDSO, looking under symfs first unless that is nullptr. Returns
 * nullptr, or a phrase that says why not. */
const char *binary_open(struct binary *binary, const struct binary_id *id, const char *symfs);
void binary_close(struct binary *binary);
/* Closes the descriptor. The contents can still be read. */
void binary_let_go(struct binary *binary);

/* These open any ELF file. The second takes over image, which is for free(). */
bool binary_open_path(struct binary *binary, const char *path);
bool binary_open_image(struct binary *binary, void *image, size_t size);

bool binary_has_id(const struct binary *binary, const struct binary_id *id);

/* Returns the section of that name if it has contents, else nullptr. elf may be nullptr. */
Elf_Scn *binary_section(Elf *elf, const char *name, GElf_Shdr *header);

bool binary_has_dwarf(Elf *elf);

/* Returns the file's bytes at an ELF address and sets how many follow, or returns nullptr. */
const uint8_t *binary_bytes(Elf *elf, uint64_t address, size_t *size);

/* Writes the build ID in hexadecimal. */
enum { BUILD_ID_TEXT_SIZE = 65 };
void binary_id_text(const struct binary_id *id, char text[BUILD_ID_TEXT_SIZE]);

#endif
