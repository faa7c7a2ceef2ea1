#include "runtime/sigsafe/unwind/module.h"

#include <string.h>

#include "include/format.h"
#include "runtime/sigsafe/kernel/lock.h"
#include "runtime/sigsafe/kernel/memory.h"
#include "runtime/sigsafe/libc.h"

enum { MAX_MODULES = 2048, MAX_TRIES = 3, GO_BUILD_ID_NOTE = 4 };

/* struct dl_find_object, which the headers of a glibc before 2.35 lack. */
struct found_object {
    unsigned long long flags;
    uintptr_t start, end;
    const struct link_map *map;
    uintptr_t frame_table;
    unsigned long long reserved[7];
};

static int (*find_object)(uintptr_t address, struct found_object *found);
static struct dl_phdr_info main_program;
static uintptr_t vdso_start;

static struct lock lock; /* for writers only */
static struct module modules[MAX_MODULES];
static atomic_size_t module_count;
static _Atomic uint32_t generation;
static uint32_t next_id = MODULE_FIRST_LOADED;

void module_init(const struct dl_phdr_info *program, uintptr_t vdso, void *finder)
{
    main_program = *program;
    vdso_start = vdso;
    find_object = finder;
}

static bool take_headers_at(struct module *module, uintptr_t address)
{
    const ElfW(Ehdr) *header = as_pointer(address);
    if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_phoff + header->e_phnum * sizeof(ElfW(Phdr)) > MEMORY_BLOCK)
        return false;
    module->segments = as_pointer(address + header->e_phoff);
    module->segment_count = header->e_phnum;
    return true;
}

/* Fills in all that the loader's entry and the headers say; start is where the mapping begins. */
static void describe(struct module *module, const struct link_map *map, uintptr_t start)
{
    module->bias = map->l_addr;
    module->name = map->l_name;
    module->dynamic = map->l_ld;
    module->segment_count = 0;
    module->flags = start == vdso_start ? MODULE_VDSO : 0;
    if (map->l_addr == main_program.dlpi_addr && !map->l_prev) {
        module->flags = MODULE_MAIN;
        module->segments = main_program.dlpi_phdr;
        module->segment_count = main_program.dlpi_phnum;
    } else if (!take_headers_at(module, start) && memory_probe(map->l_addr)) {
        take_headers_at(module, map->l_addr); /* it was mapped in several pieces */
    }
    module->frame_table = 0;
    module->range = (struct range){UINTPTR_MAX, 0};
    for (size_t i = 0; i < module->segment_count; i++) {
        const ElfW(Phdr) *segment = &module->segments[i];
        uintptr_t address = module->bias + segment->p_vaddr;
        if (segment->p_type == PT_GNU_EH_FRAME)
            module->frame_table = address;
        if (segment->p_type == PT_LOAD) {
            module->range.start = MIN(module->range.start, address);
            module->range.end = MAX(module->range.end, address + segment->p_memsz);
        }
    }
    if (range_holds(module->range, (uintptr_t)module_init, 1))
        module->flags |= MODULE_SHIM;
}

/* Another thread may unlink and free any entry of the loader's list, so one counts only if its
 * links still agree after it has been read. */
static bool read_entry(const struct link_map *before, const struct link_map *map,
                       struct link_map *entry)
{
    *entry = *map;
    atomic_thread_fence(memory_order_acquire); /* keeps those reads before these */
    return !before || (before->l_next == map && map->l_prev == before);
}

/* Stands in for _dl_find_object, by the list that the loader keeps for debuggers. It gives the
 * nearest object, which need not hold the address, and reads nothing of the object itself. */
static bool search_loader_list(uintptr_t address, struct found_object *found)
{
    const struct link_map *first = libc_loader()->r_map, *before = nullptr;
    int tries = 0;
    *found = (struct found_object){};
    for (const struct link_map *map = first; map;) {
        struct link_map entry;
        if (!read_entry(before, map, &entry)) {
            *found = (struct found_object){};
            before = nullptr;
            map = ++tries < MAX_TRIES ? first : nullptr;
            continue;
        }
        if (entry.l_addr <= address && (!found->map || entry.l_addr > found->start))
            *found = (struct found_object){.start = entry.l_addr, .map = map};
        before = map;
        map = entry.l_next;
    }
    return found->map;
}

static bool locate(uintptr_t address, struct found_object *found)
{
    return find_object ? find_object(address, found) == 0 : search_loader_list(address, found);
}

static bool matches(const struct module *module, const struct found_object *found)
{
    /* Acquire: pairs with the store that ends add. */
    return atomic_load_explicit(&module->map, memory_order_acquire) == found->map &&
           module->bias == found->map->l_addr && module->dynamic == found->map->l_ld &&
           (!find_object || module->frame_table == found->frame_table) &&
           module->name == found->map->l_name;
}

static struct module *known(const struct found_object *found)
{
    for (size_t i = 0, count = module_count; i < count; i++)
        if (matches(&modules[i], found))
            return &modules[i];
    return nullptr;
}

static struct module *add(const struct found_object *found)
{
    struct module *module = modules;
    while (module < modules + module_count && module->map)
        module++;
    /* The loader unmaps an object before it takes it off the list. */
    bool is_gone = !find_object && found->start && memory_is_bad(as_pointer(found->start), 1);
    if (module == modules + MAX_MODULES || is_gone)
        return nullptr;
    describe(module, found->map, found->start);
    if (!module->segment_count)
        return nullptr;
    module->id = next_id++;
    module->recorded_in = 0;
    module->is_stamped = false;
    atomic_store_explicit(&module->map, found->map, memory_order_release);
    if (module == modules + module_count)
        module_count++;
    return module;
}

struct module *module_find(uintptr_t address)
{
    struct found_object found;
    if (!locate(address, &found))
        return nullptr;
    struct module *module = known(&found);
    if (!module && lock_take(&lock)) {
        module = known(&found);
        if (!module)
            module = add(&found);
        lock_give(&lock);
    }
    return find_object || (module && range_holds(module->range, address, 1)) ? module : nullptr;
}

/* Returns a sum that tells one list from another. */
static uint64_t walk_loader_list(void (*visit)(struct module *module))
{
    uint64_t sum = module_generation();
    struct link_map entry;
    for (const struct link_map *before = nullptr, *map = libc_loader()->r_map;
         map && read_entry(before, map, &entry); before = map, map = entry.l_next) {
        struct module *module = visit ? module_find((uintptr_t)entry.l_ld) : nullptr;
        if (module)
            visit(module);
        sum = (sum + (uintptr_t)entry.l_ld) * HASH_FACTOR;
    }
    return sum;
}

void module_visit_all(void (*visit)(struct module *module))
{
    static _Atomic uint64_t last_sum; /* some hosts change their user for every request */
    if (walk_loader_list(nullptr) != last_sum)
        last_sum = walk_loader_list(visit);
}

bool module_forget_unloaded(void)
{
    bool any = false;
    if (!lock_take(&lock))
        return false;
    for (struct module *module = modules; module < modules + module_count; module++) {
        struct found_object found;
        if (module->map && !(locate(module->range.start, &found) && matches(module, &found))) {
            module->map = nullptr;
            any = true;
        }
    }
    generation += any;
    lock_give(&lock);
    return any;
}

uint32_t module_generation(void)
{
    return atomic_load_explicit(&generation, memory_order_relaxed);
}

void module_after_fork(void)
{
    lock = (struct lock){};
}

struct range module_segment_at(const struct module *module, uintptr_t address, size_t size,
                               unsigned flags)
{
    for (size_t i = 0; i < module->segment_count; i++) {
        const ElfW(Phdr) *segment = &module->segments[i];
        struct range range = {.start = module->bias + segment->p_vaddr};
        range.end = range.start + segment->p_memsz;
        if (segment->p_type == PT_LOAD && (segment->p_flags & flags) == flags &&
            range_holds(range, address, size))
            return range;
    }
    return (struct range){};
}

static struct range find_note(struct range notes, size_t alignment, const char *owner,
                              unsigned type)
{
    for (uintptr_t at = notes.start; range_holds(notes, at, sizeof(ElfW(Nhdr)));) {
        const ElfW(Nhdr) *note = as_pointer(at);
        struct range contents = {.start = align_up(at + sizeof *note + note->n_namesz, alignment)};
        contents.end = contents.start + note->n_descsz;
        if (contents.end <= notes.end && note->n_type == type && note->n_namesz > strlen(owner) &&
            memcmp(note + 1, owner, strlen(owner) + 1) == 0)
            return contents;
        at = align_up(contents.end, alignment);
    }
    return (struct range){};
}

struct range module_note(const struct module *module, const char *owner, unsigned type)
{
    struct range contents = {};
    for (size_t i = 0; i < module->segment_count && !contents.start; i++) {
        const ElfW(Phdr) *segment = &module->segments[i];
        uintptr_t start = module->bias + segment->p_vaddr;
        if (segment->p_type == PT_NOTE &&
            module_segment_at(module, start, segment->p_memsz, PF_R).end)
            contents = find_note((struct range){start, start + segment->p_memsz},
                                 segment->p_align == 8 ? 8 : 4, owner, type);
    }
    return contents;
}

bool module_is_go(const struct module *module)
{
    return module && module_note(module, "Go", GO_BUILD_ID_NOTE).start;
}
