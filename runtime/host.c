#include "runtime/host.h"

#include <fcntl.h>
#include <linux/seccomp.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#include "config/library.h"
#include "runtime/libc.h"
#include "runtime/sigsafe/arch/arch.h"
#include "runtime/sigsafe/kernel/clock.h"
#include "runtime/sigsafe/kernel/descriptor.h"
#include "runtime/sigsafe/kernel/memory.h"
#include "runtime/sigsafe/store/module_record.h"
#include "runtime/sigsafe/text.h"
#include "runtime/symbol.h"

constexpr uint64_t LARGEST_STACK = UINT64_C(1) << 30;

struct host host;

char **host_first_arguments(void)
{
    return (char **)libc_first_stack() + 1;
}

char **host_first_environment(void)
{
    return host_first_arguments() + *libc_first_stack() + 1;
}

void host_read_status(void)
{
    static char status[16384];
    if (descriptor_read_file("/proc/self/status", status, sizeof status) &&
        strstr(status, "\nSeccomp:")) {
        host.is_traced = text_number_after(status, "\nTracerPid:");
        host.is_filtered = text_number_after(status, "\nSeccomp:");
        host.filter_count = text_number_after(status, "\nSeccomp_filters:");
    } else {
        long mode = sys_call(SYS_prctl, PR_GET_SECCOMP);
        host.is_filtered = mode != SECCOMP_MODE_DISABLED && mode != -EINVAL;
    }
}

static void name_machine(void)
{
    struct utsname names = {};
    sys_call(SYS_uname, &names);
    const char *release = names.release;
    unsigned major = (unsigned)text_take_number(&release);
    release += *release == '.';
    host.kernel = HOST_KERNEL(major, (unsigned)text_take_number(&release));

    struct text text = text_begin(host.name, sizeof host.name);
    text_add(&text, names.nodename[0] ? names.nodename : "host");
    for (char *at = host.name; *at; at++)
        if (*at == '/' || (at == host.name && *at == '.'))
            *at = '_';
}

static void name_program(void)
{
    const char *first = host_first_arguments()[0];
    const char *launched = as_pointer(getauxval(AT_EXECFN));
    first = first && *first ? first : launched ? launched : "";
    const char *slash = strrchr(first, '/');
    struct text text = text_begin(host.command, sizeof host.command);
    text_add(&text, slash ? slash + 1 : first);

    if (sys_call(SYS_getcwd, host.folder, sizeof host.folder) < 0 || host.folder[0] != '/')
        host.folder[0] = '\0';
    /* When the loader is run as a command, it is what /proc names. */
    if (getauxval(AT_BASE) && sys_call(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", host.executable,
                                       sizeof host.executable - 1) > 0)
        return;
    text = text_begin(host.executable, sizeof host.executable);
    text_add_path(&text, host.folder, getauxval(AT_BASE) && launched ? launched : first);
}

static int take_first(struct dl_phdr_info *info, size_t, void *first)
{
    *(struct dl_phdr_info *)first = *info;
    return 1;
}

/* cgo needs libc's threads, so a Go program with no library at all has none. */
static bool needs_a_library(const struct module *program)
{
    for (const ElfW(Dyn) *entry = program->map->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED)
            return true;
    return false;
}

static void find_modules(void)
{
    struct dl_phdr_info program = {};
    dl_iterate_phdr(take_first, &program);
    module_init(&program, getauxval(AT_SYSINFO_EHDR), symbol_next("_dl_find_object"));
    module_record_init(host.executable, getauxval(AT_BASE), host.folder);
    const struct module *main_module = module_find((uintptr_t)program.dlpi_phdr);
    host.is_bare_go = module_is_go(main_module) && !needs_a_library(main_module);
    const struct module *shim = module_find((uintptr_t)find_modules);
    library_set_owner(shim ? shim->name : "");
}

void host_inspect(void)
{
    memory_page_size = getauxval(AT_PAGESZ);
    uint64_t limit = sys_limit(RLIMIT_STACK);
    host.stack.end = (uintptr_t)host_first_arguments();
    host.stack.start = host.stack.end - MIN(limit, LARGEST_STACK);
    name_machine();
    name_program();
    find_modules();
}

void host_find_clock(void)
{
    const struct module *vdso = module_find(getauxval(AT_SYSINFO_EHDR));
    clock_use(vdso ? symbol_in(vdso->map, ARCH_VDSO_CLOCK) : nullptr);
}
