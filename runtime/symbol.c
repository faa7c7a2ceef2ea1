#include "runtime/symbol.h"

#include <string.h>
#include <sys/auxv.h>

#include "runtime/sigsafe/libc.h"

enum { VERSION_IS_OLD = 0x8000, GNU_HASH_SEED = 5381 };

extern ElfW(Dyn) own_dynamic[] __asm__("_DYNAMIC");

struct gnu_hash {
    uint32_t bucket_count, first_symbol, filter_words, filter_shift;
    uintptr_t filter[]; /* then the buckets, then a hash for each symbol */
};

struct tables {
    const ElfW(Sym) * symbols;
    const char *names;
    const uint16_t *versions;
    const struct gnu_hash *hash;
    const uint32_t *old_hash; /* its second word counts the symbols */
};

static void *table_of(const struct link_map *object, ElfW(Sxword) tag)
{
    for (const ElfW(Dyn) *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
        uintptr_t address = entry->d_un.d_ptr;
        if (entry->d_tag == tag) /* glibc has relocated the entries, if they are writable */
            return as_pointer(address < object->l_addr ? address + object->l_addr : address);
    }
    return nullptr;
}

static bool defines(const struct tables *tables, uint32_t index, const char *name)
{
    const ElfW(Sym) *symbol = &tables->symbols[index];
    if (symbol->st_shndx == SHN_UNDEF ||
        (tables->versions && tables->versions[index] & VERSION_IS_OLD))
        return false;
    /* Not strcmp: a sanitizer's would not be ready yet. */
    const char *own = tables->names + symbol->st_name;
    while (*own && *own == *name)
        own++, name++;
    return *own == *name;
}

static uint32_t search_hashed(const struct tables *tables, const char *name)
{
    const struct gnu_hash *table = tables->hash;
    const uint32_t *buckets = (const uint32_t *)(table->filter + table->filter_words);
    const uint32_t *hashes = buckets + table->bucket_count;
    uint32_t hash = GNU_HASH_SEED;
    for (const char *at = name; *at; at++)
        hash = hash * 33 + (unsigned char)*at;
    for (uint32_t index = table->bucket_count ? buckets[hash % table->bucket_count] : 0; index;
         index++) {
        uint32_t other = hashes[index - table->first_symbol]; /* its lowest bit ends the bucket */
        if ((other | 1) == (hash | 1) && defines(tables, index, name))
            return index;
        if (other & 1)
            break;
    }
    return 0;
}

static uint32_t search_all(const struct tables *tables, const char *name)
{
    for (uint32_t index = 1; tables->old_hash && index < tables->old_hash[1]; index++)
        if (defines(tables, index, name))
            return index;
    return 0;
}

void *symbol_in(const struct link_map *object, const char *name)
{
    struct tables tables = {.symbols = table_of(object, DT_SYMTAB),
                            .names = table_of(object, DT_STRTAB),
                            .versions = table_of(object, DT_VERSYM),
                            .hash = table_of(object, DT_GNU_HASH)};
    if (!tables.symbols || !tables.names)
        return nullptr;
    tables.old_hash = tables.hash ? nullptr : table_of(object, DT_HASH);
    uint32_t index = tables.hash ? search_hashed(&tables, name) : search_all(&tables, name);
    if (!index)
        return nullptr;
    const ElfW(Sym) *symbol = &tables.symbols[index];
    void *address = as_pointer(object->l_addr + symbol->st_value);
    if (ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC)
        return ((void *(*)(unsigned long))address)(getauxval(AT_HWCAP));
    return address;
}

static void *search_from(const struct link_map *object, const char *name)
{
    void *address = nullptr;
    for (; !address && object; object = object->l_next)
        address = symbol_in(object, name);
    return address;
}

void *symbol_first(const char *name)
{
    return search_from(libc_loader()->r_map, name);
}

void *symbol_next(const char *name)
{
    const struct link_map *object = libc_loader()->r_map;
    while (object && object->l_ld != own_dynamic)
        object = object->l_next;
    return object ? search_from(object->l_next, name) : nullptr;
}
