/* The words of `pmushim doctor`. */
#include "report/cmd/checkup.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "config/span.h"
#include "report/util/memory.h"

static const char capability[] = "Docker: docker run --cap-add PERFMON\n"
                                 "Kubernetes: securityContext: {capabilities: {add: [PERFMON]}}";

static void advise(FILE *out, const char *remedies)
{
    for (struct span rest = span_of(remedies); rest.size;) {
        struct span line = span_cut(&rest, "\n");
        fprintf(out, "%24s- %.*s\n", "", SPAN_ALL(line));
    }
}

/* Prints a finding, then each line of remedies, which may be nullptr. */
[[gnu::format(printf, 5, 6)]] static void say(FILE *out, const char *topic, const char *verdict,
                                              const char *remedies, const char *format, ...)
{
    va_list arguments;

    fprintf(out, "%-18s %-4s ", topic, verdict);
    va_start(arguments, format);
    vfprintf(out, format, arguments);
    va_end(arguments);
    fputc('\n', out);
    advise(out, remedies ? remedies : "");
}

static void say_paranoid(const struct checkup *checkup, FILE *out, const char *topic, long level)
{
    const char *whose = checkup->paranoid == 3   ? " (Debian's level: nothing without privilege)"
                        : checkup->paranoid >= 4 ? " (Ubuntu's level: nothing without privilege)"
                                                 : "";
    /* Debian's and Ubuntu's patches ask for more than CAP_PERFMON. */
    char *remedies = memory_printf(
        "sysctl -w kernel.perf_event_paranoid=%ld (on the host, for a container)\n%s", level,
        *whose ? "Docker: docker run --cap-add SYS_ADMIN\n"
                 "Kubernetes: securityContext: {capabilities: {add: [SYS_ADMIN]}}"
               : capability);

    if (checkup->has_paranoid && checkup->paranoid <= level)
        say(out, topic, "no", "see the audit log for SELinux, AppArmor or lockdown",
            "perf_event_paranoid allows it, so a security module refuses");
    else
        say(out, topic, "no", remedies, "perf_event_paranoid is %ld%s", checkup->paranoid, whose);
    free(remedies);
}

static void say_perf(const struct checkup *checkup, FILE *out)
{
    static const char topic[] = "perf events";

    if (checkup->filtering != FILTER_ALLOWS) {
        say(out, topic, "no", capability, "a seccomp filter %s perf_event_open",
            checkup->filtering == FILTER_KILLS ? "kills a process that calls" : "denies");
        advise(out, "or a seccomp profile that allows perf_event_open\n"
                    "systemd: SystemCallFilter=perf_event_open");
    } else if (checkup->open_user == -EACCES) {
        say_paranoid(checkup, out, topic, 2);
    } else if (checkup->open_user == -ENOSYS || checkup->open_user == -ENODEV) {
        say(out, topic, "no", "use a kernel built with CONFIG_PERF_EVENTS=y; gVisor has none",
            "this kernel has no perf_event_open");
    } else if (checkup->open_user) {
        say(out, topic, "no", nullptr, "perf_event_open fails: %s", strerror(-checkup->open_user));
    } else {
        say(out, topic, "ok", nullptr, "perf_event_paranoid is %ld", checkup->paranoid);
    }
}

static void say_reach(const struct checkup *checkup, FILE *out)
{
    if (checkup->open_kernel)
        say_paranoid(checkup, out, "kernel mode", 1);
    else
        say(out, "kernel mode", "ok", nullptr, "events include the kernel, and stacks its frames");
    if (checkup->open_machine)
        say_paranoid(checkup, out, "machine-wide", 0);
    else
        say(out, "machine-wide", "ok", nullptr, "stat -a, and uncore and energy events");
}

static void say_no_pmu(const struct checkup *checkup, FILE *out, const char *topic)
{
    if (checkup->is_virtual)
        say(out, topic, "no",
            "QEMU: -cpu host,pmu=on\n"
            "libvirt: <cpu mode='host-passthrough'/> and <features><pmu state='on'/></features>\n"
            "cloud: choose a bare-metal instance, or a type with a virtual PMU",
            "this VM exposes no PMU");
    else if (checkup->is_arm)
        say(out, topic, "no",
            "use a kernel built with CONFIG_ARM_PMU=y and CONFIG_HW_PERF_EVENTS=y\n"
            "the device tree needs a pmu node (arm,armv8-pmuv3); ACPI, a PMU interrupt in the MADT",
            "no Arm PMU driver has bound to this CPU");
    else
        say(out, topic, "no",
            "see `dmesg | grep 'Performance Events'`; a new CPU needs a new kernel",
            "the kernel found no PMU that it knows");
}

static void say_hardware(const struct checkup *checkup, FILE *out)
{
    static const char topic[] = "hardware counters";
    const struct core_pmus *cores = &checkup->cores;

    if (!checkup->open_hardware)
        say(out, topic, "ok",
            checkup->watchdog ? "the NMI watchdog holds one: sysctl -w kernel.nmi_watchdog=0"
                              : nullptr,
            "%s%s%s", cores->count ? cores->pmu[0].name : "cycles can be counted",
            cores->count > 1 ? " and " : "", cores->count > 1 ? cores->pmu[1].name : "");
    else if (cores->known ? !cores->count : !checkup->open_user)
        say_no_pmu(checkup, out, topic);
    else if (checkup->open_user)
        say(out, topic, "no", nullptr, "they need perf events, above");
    else
        say(out, topic, "no", nullptr, "%s refuses cycles: %s", cores->pmu[0].name,
            strerror(-checkup->open_hardware));
}

static void say_tracing(const struct checkup *checkup, FILE *out)
{
    if (checkup->tracefs == -EACCES)
        say(out, "tracepoints", "no",
            "run as root, or mount -o remount,mode=755 /sys/kernel/tracing",
            "tracefs cannot be read");
    else if (checkup->tracefs)
        say(out, "tracepoints", "no",
            "mount -t tracefs nodev /sys/kernel/tracing\n"
            "Docker: docker run -v /sys/kernel/tracing:/sys/kernel/tracing:ro",
            "tracefs is not mounted");
    else
        say(out, "tracepoints", checkup->open_kernel ? "no" : "ok", nullptr, "%s",
            checkup->open_kernel ? "they need kernel mode, above" : "tracefs is mounted");
    say(out, "uprobes", checkup->has_uprobe ? "ok" : "no", nullptr, "%s",
        checkup->has_uprobe ? "for root" : "this kernel lacks CONFIG_UPROBE_EVENTS");
    say(out, "kprobes", checkup->has_kprobe ? "ok" : "no", nullptr, "%s",
        checkup->has_kprobe ? "for root" : "this kernel lacks CONFIG_KPROBE_EVENTS");
}

static void say_limits(const struct checkup *checkup, FILE *out)
{
    const struct {
        uint64_t value, enough;
        const char *what, *effect, *remedies;
    } limits[] = {
        {checkup->descriptors, 1024, "open files", "some threads may go without perf counters",
         "ulimit -n 65536\nDocker: docker run --ulimit nofile=65536"},
        {checkup->locked_bytes, 1 << 20, "bytes of locked memory",
         "some threads may be sampled by the CPU timer",
         "ulimit -l 8192\nDocker: docker run --ulimit memlock=8388608"},
        {checkup->pending_signals, 1024, "pending signals", "some threads may get no CPU timer",
         "ulimit -i 16384"},
        {checkup->file_size, 64 << 20, "bytes in a file", "a long profile will drop samples",
         "ulimit -f unlimited"},
        {checkup->address_space, 1 << 30, "bytes of address space",
         "a long profile may drop samples", "ulimit -v unlimited"},
        {checkup->sample_rate ? checkup->sample_rate : UINT64_MAX, 10000, "perf samples a second",
         "a higher rate is refused", "sysctl -w kernel.perf_event_max_sample_rate=100000"},
    };
    bool low = false;

    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        if (limits[i].value >= limits[i].enough)
            continue;
        low = true;
        say(out, "limits", "low", limits[i].remedies, "%" PRIu64 " %s: %s", limits[i].value,
            limits[i].what, limits[i].effect);
    }
    if (!low)
        say(out, "limits", "ok", nullptr,
            "open files, locked memory, signals, file size, sample rate");
}

static void say_parts(const struct checkup *checkup, FILE *out)
{
    if (checkup->shim[0])
        say(out, "shim", "ok", nullptr, "%s", checkup->shim);
    else
        say(out, "shim", "no", "build or install the two together",
            "libpmushim.so is neither beside pmushim nor in ../lib");
    if (checkup->has_libunwind)
        say(out, "stacks", "ok", nullptr, "from unwind tables, through libunwind");
    else
        say(out, "stacks", "low", "apt install libunwind8",
            "libunwind is not on the loader's path");
    if (checkup->has_libpfm)
        say(out, "vendor names", "ok", nullptr, "through libpfm4");
    else
        say(out, "vendor names", "no", "apt install libpfm4, or use --event-files",
            "libpfm4 is not on the loader's path");
}

void checkup_print(const struct checkup *checkup, FILE *out)
{
    fprintf(out, "%s%s\n\n", checkup->kernel, checkup->is_virtual ? ", in a VM" : "");
    say_perf(checkup, out);
    if (!checkup->open_user)
        say_reach(checkup, out);
    say_hardware(checkup, out);
    if (!checkup->open_user)
        say_tracing(checkup, out);
    say_limits(checkup, out);
    say_parts(checkup, out);
    if (!checkup->shim[0])
        return;
    fprintf(out,
            "\nWhat works here: CPU profiles with whole stacks%s;\n"
            "each thread's CPU time, page faults and context switches%s.\n",
            checkup->open_kernel ? ", by the CPU timer, at up to the kernel's tick rate" : "",
            !checkup->open_hardware ? "; software and hardware events"
            : !checkup->open_user   ? "; software events"
                                    : "");
}
