#include "runtime/unwinder.h"

#include <dlfcn.h>

#include "config/library.h"
#include "runtime/sigsafe/unwind/rule_decode.h"

#define LIBRARY "libunwind-" ARCH_NAME ".so.8"
#define SYMBOL(name) "_U" ARCH_NAME "_" name

static struct range code;

bool unwinder_load(void)
{
    void *handle = library_open(LIBRARY);
    if (!handle)
        return false;
    struct libunwind library = {
        .create_addr_space = dlsym(handle, SYMBOL("create_addr_space")),
        .set_caching_policy = dlsym(handle, SYMBOL("set_caching_policy")),
        .init_remote = dlsym(handle, SYMBOL("init_remote")),
        .step = dlsym(handle, SYMBOL("step")),
        .get_reg = dlsym(handle, SYMBOL("get_reg")),
        .dwarf_search_unwind_table = dlsym(handle, SYMBOL("dwarf_search_unwind_table")),
    };
    if (!library.create_addr_space || !library.set_caching_policy || !library.init_remote ||
        !library.step || !library.get_reg || !library.dwarf_search_unwind_table)
        return false;
    const struct module *module = module_find((uintptr_t)library.step);
    if (module)
        code = module->range;
    return rule_decode_init(&library);
}

bool unwinder_holds(const void *address)
{
    return range_holds(code, (uintptr_t)address, 1);
}
