/* The loaded ELF objects that frames have landed in, found without the loader's lock. */
#ifndef PMUSHIM_UNWIND_MODULE_H
#define PMUSHIM_UNWIND_MODULE_H

#include <link.h>

#include "runtime/sigsafe/common.h"

struct module {
    _Atomic(const struct link_map *) map; /* nullptr once it is unloaded */
    struct range range;
    uintptr_t bias;
    uintptr_t frame_table; /* its .eh_frame_hdr, or 0 */
    const void *dynamic;
    const ElfW(Phdr) * segments;
    size_t segment_count;
    const char *name;
    uint32_t id;
    _Atomic uint32_t recorded_in; /* the store's epoch */
    uint16_t flags;               /* MODULE_MAIN ... */
    atomic_bool is_stamped;       /* its file was looked at, and had this size and time */
    uint64_t file_size, file_mtime;
};

/* Takes the main program's headers, the vDSO's address, and glibc's _dl_find_object if it has one.
 */
void module_init(const struct dl_phdr_info *program, uintptr_t vdso, void *find_object);

/* Returns the module that holds an address, or nullptr. */
struct module *module_find(uintptr_t address);

/* Visits every loaded module, unless they are the same as at the last call. None may be unloaded
 * meanwhile. */
void module_visit_all(void (*visit)(struct module *module));

/* Forgets the modules that were unloaded. Returns whether there were any. */
bool module_forget_unloaded(void);

/* Changes whenever an address may have come to mean other code. */
uint32_t module_generation(void);

void module_after_fork(void);

/* The loaded segment that holds these bytes and has these PF_* flags, or an empty range. */
struct range module_segment_at(const struct module *module, uintptr_t address, size_t size,
                               unsigned flags);

/* The contents of a note, or an empty range. */
struct range module_note(const struct module *module, const char *owner, unsigned type);

bool module_is_go(const struct module *module);

#endif
