/* pmushim doctor: finds out what this machine allows. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>
#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include "config/events/catalog.h"
#include "config/events/pmu.h"
#include "config/files.h"
#include "report/cmd/checkup.h"
#include "report/cmd/command.h"
#include "report/cmd/setup.h"
#include "report/util/memory.h"
#include "report/util/text.h"

static const struct flag_syntax syntax = {
    .usage = "doctor [OPTIONS]",
    .settings = SETTING_BIT(SETTING_CONFIG) | SETTING_BIT(SETTING_SYSFS),
};

static bool read_sysctl(const char *name, long *value)
{
    char text[32];
    char *path = memory_printf("/proc/sys/kernel/%s", name);
    bool found = file_load(AT_FDCWD, path, text, sizeof text) > 0;

    *value = found ? strtol(text, nullptr, 10) : 0;
    free(path);
    return found;
}

static int try_open(uint32_t type, bool user_only, int pid)
{
    struct perf_event_attr attr = {
        .size = sizeof attr, .type = type, .exclude_kernel = user_only, .exclude_hv = user_only};
    int handle = perf_io.open(&attr, pid, pid < 0 ? sched_getcpu() : -1, -1);

    if (handle >= 0)
        perf_io.close(handle);
    return handle < 0 ? handle : 0;
}

static bool is_virtual(void)
{
#if defined(__x86_64__)
    unsigned registers[4];

    __cpuid(1, registers[0], registers[1], registers[2], registers[3]);
    return registers[2] >> 31;
#else
    char text[128];

    return access("/sys/hypervisor/type", F_OK) == 0 ||
           access("/sys/bus/virtio/devices/virtio0", F_OK) == 0 ||
           access("/sys/bus/vmbus/devices", F_OK) == 0 ||
           (file_load(AT_FDCWD, "/proc/device-tree/compatible", text, sizeof text) > 0 &&
            strstr(text, "virt"));
#endif
}

static uint64_t limit_of(unsigned resource)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};

    getrlimit(resource, &limit);
    return limit.rlim_cur;
}

static bool has_private_libraries(const char *shim)
{
    const char *slash = strrchr(shim, '/');
    char *folder = slash ? memory_printf("%.*s/pmushim-lib", (int)(slash - shim), shim) : nullptr;
    bool found = folder && access(folder, R_OK) == 0;

    free(folder);
    return found;
}

static void find_parts(struct checkup *checkup, const char *sysfs)
{
    int devices = sysfs_open(sysfs, SYSFS_PMUS);
    int tracefs = tracefs_open(sysfs);
    void *unwinder = dlopen("libunwind.so.8", RTLD_LAZY | RTLD_LOCAL);

    core_pmus_find(&checkup->cores, sysfs);
    checkup->has_uprobe = faccessat(devices, "uprobe", F_OK, 0) == 0;
    checkup->has_kprobe = faccessat(devices, "kprobe", F_OK, 0) == 0;
    checkup->tracefs = tracefs < 0 ? tracefs : 0;
    checkup->has_libpfm = vendor_available();

    if (!shim_find(checkup->shim))
        checkup->shim[0] = '\0';
    checkup->has_libunwind = unwinder || has_private_libraries(checkup->shim);
    if (unwinder)
        dlclose(unwinder);
    folder_close(devices);
    folder_close(tracefs);
}

void checkup_make(struct checkup *checkup, const char *sysfs)
{
    struct utsname system = {};
    long value;

    uname(&system);
    *checkup = (struct checkup){
        .is_arm = strcmp(system.machine, "aarch64") == 0,
        .is_virtual = is_virtual(),
        .filtering = perf_filtering(),
        .open_user = try_open(PERF_TYPE_SOFTWARE, true, 0),
        .open_kernel = try_open(PERF_TYPE_SOFTWARE, false, 0),
        .open_machine = try_open(PERF_TYPE_SOFTWARE, false, -1),
        .open_hardware = try_open(PERF_TYPE_HARDWARE, true, 0),
        .descriptors = limit_of(RLIMIT_NOFILE),
        .locked_bytes = limit_of(RLIMIT_MEMLOCK),
        .pending_signals = limit_of(RLIMIT_SIGPENDING),
        .file_size = limit_of(RLIMIT_FSIZE),
        .address_space = limit_of(RLIMIT_AS),
    };
    snprintf(checkup->kernel, sizeof checkup->kernel, "Linux %s on %s", system.release,
             system.machine);
    checkup->has_paranoid = read_sysctl("perf_event_paranoid", &checkup->paranoid);
    checkup->watchdog = read_sysctl("nmi_watchdog", &value) && value;
    checkup->sample_rate = read_sysctl("perf_event_max_sample_rate", &value) ? (uint64_t)value : 0;
    find_parts(checkup, sysfs);
}

static int doctor(struct setup *setup)
{
    struct checkup checkup;

    if (*setup->flags.rest) {
        text_warn("doctor takes no argument; see `pmushim doctor --help`");
        return STATUS_USAGE;
    }
    bool valid = setup_load(setup, "") && setup_events(setup);
    checkup_make(&checkup, setup->settings.sysfs);
    checkup_print(&checkup, stdout);
    return valid && checkup.shim[0] ? STATUS_OK : STATUS_FAILED;
}

int cmd_doctor(int argc, char **argv)
{
    return setup_run(&syntax, argc, argv, doctor);
}
