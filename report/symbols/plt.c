/* Names PLT entries "function@plt", by reading which GOT slot each one jumps through. */
#include <string.h>

#include "report/symbols/names.h"

enum { ENTRY_SIZE = 16, ARM_INSTRUCTION = 4 };

struct stub {
    struct place *place;
    uint64_t start, size, slot;
};

struct section {
    GElf_Shdr header;
    const uint8_t *bytes;
};

static uint32_t word_at(const struct section *plt, uint64_t address)
{
    uint64_t offset = address - plt->header.sh_addr;
    uint32_t word = 0;

    if (offset < plt->header.sh_size && plt->header.sh_size - offset >= sizeof word)
        memcpy(&word, plt->bytes + offset, sizeof word);
    return word;
}

/* [endbr64] [bnd] jmp *slot(%rip) */
static void decode_x86(const struct section *plt, struct stub *stub)
{
    stub->size = plt->header.sh_entsize ? plt->header.sh_entsize : ENTRY_SIZE;
    stub->start = stub->place->address - (stub->place->address - plt->header.sh_addr) % stub->size;

    uint64_t at = stub->start + (word_at(plt, stub->start) == 0xfa1e0ff3 ? 4 : 0);
    at += (uint8_t)word_at(plt, at) == 0xf2;
    if ((uint16_t)word_at(plt, at) == 0x25ff)
        stub->slot = at + 6 + (uint64_t)(int64_t)(int32_t)word_at(plt, at + 2);
}

/* [bti c] adrp x16, page; ldr x17, [x16, offset]; ... */
static void decode_arm(const struct section *plt, struct stub *stub)
{
    uint64_t at = stub->place->address & ~(uint64_t)(ARM_INSTRUCTION - 1);

    at += word_at(plt, at) == 0xd503245f ? ARM_INSTRUCTION : 0;
    for (int back = 0; back <= ENTRY_SIZE; back += ARM_INSTRUCTION, at -= ARM_INSTRUCTION) {
        uint32_t adrp = word_at(plt, at), ldr = word_at(plt, at + ARM_INSTRUCTION);
        if ((adrp & 0x9f00001f) != 0x90000010)
            continue;
        uint32_t pages = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3);
        stub->slot = (at & ~0xfffULL) + (uint64_t)((int64_t)(int32_t)(pages << 11) * 2) +
                     (uint64_t)(ldr >> 10 & 0xfff) * 8;
        stub->start = at;
        stub->size = ENTRY_SIZE;
        return;
    }
}

/* A call to an indirect function of the same file names no symbol, only its resolver. */
static const char *target_name(Elf *elf, const GElf_Shdr *relocations, const GElf_Rela *relocation)
{
    Elf_Scn *table = elf_getscn(elf, relocations->sh_link);
    Elf_Data *symbols = elf_getdata(table, nullptr);
    int index = (int)GELF_R_SYM(relocation->r_info);
    const char *best = nullptr;
    GElf_Shdr header;
    GElf_Sym symbol;

    if (!gelf_getshdr(table, &header))
        return nullptr;
    if (index)
        return gelf_getsym(symbols, index, &symbol)
                   ? elf_strptr(elf, header.sh_link, symbol.st_name)
                   : nullptr;
    for (index = 1; gelf_getsym(symbols, index, &symbol); index++)
        if (symbol.st_value == (uint64_t)relocation->r_addend && (!best || *best == '_'))
            best = elf_strptr(elf, header.sh_link, symbol.st_name);
    return best;
}

static void name_stub(struct names *names, const struct stub *stub, const char *target)
{
    char *name = memory_printf("%s@plt", names_readable(names, target));

    stub->place->name = pool_text(&names->texts, name);
    stub->place->start = stub->start;
    stub->place->size = stub->size;
    free(name);
}

static void name_section(struct names *names, Elf *elf, const struct section *plt,
                         const char *relocations)
{
    VEC(struct stub) stubs = {};
    struct map slots = {}; /* to the first of its stubs, which are neighbours */
    GElf_Ehdr file;
    GElf_Shdr header;
    GElf_Rela relocation;

    for (size_t at = names_first_from(names, plt->header.sh_addr);
         at < names->places.count &&
         names->places.at[at].address - plt->header.sh_addr < plt->header.sh_size;
         at++) {
        struct stub stub = {.place = &names->places.at[at]};
        (gelf_getehdr(elf, &file) && file.e_machine == EM_AARCH64 ? decode_arm : decode_x86)(plt,
                                                                                             &stub);
        map_intern(&slots, stub.slot, (uint32_t)stubs.count);
        VEC_PUSH(&stubs, stub);
    }

    Elf_Data *data =
        stubs.count ? elf_getdata(binary_section(elf, relocations, &header), nullptr) : nullptr;
    for (int i = 0; data && gelf_getrela(data, i, &relocation); i++) {
        size_t at = map_find(&slots, relocation.r_offset);
        const char *target = at == NO_INDEX ? nullptr : target_name(elf, &header, &relocation);
        for (; target && at < stubs.count && stubs.at[at].slot == relocation.r_offset; at++)
            name_stub(names, &stubs.at[at], target);
    }
    map_free(&slots);
    free(stubs.at);
}

void names_from_plt(struct names *names, Elf *elf)
{
    static const struct {
        const char *code, *relocations;
    } sections[] = {{".plt", ".rela.plt"}, {".plt.sec", ".rela.plt"}, {".plt.got", ".rela.dyn"}};

    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        struct section plt;
        size_t size;
        if (!binary_section(elf, sections[i].code, &plt.header))
            continue;
        plt.bytes = binary_bytes(elf, plt.header.sh_addr, &size);
        if (plt.bytes && size >= plt.header.sh_size)
            name_section(names, elf, &plt, sections[i].relocations);
    }
}
