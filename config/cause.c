#include "config/cause.h"

#include "include/format.h"

static const char *const causes[CAUSES] = {
    [CAUSE_NONE] = "no cause was recorded",
    [CAUSE_NO_PMU] = "this machine exposes no PMU; see `pmushim doctor`",
    [CAUSE_UNSUPPORTED] = "this kernel or CPU does not have the event; see `pmushim list`",
    [CAUSE_NO_PERF] = "this kernel has no perf events; see `pmushim doctor`",
    [CAUSE_PRIVILEGE] = "perf_event_paranoid does not allow it; see `pmushim doctor`",
    [CAUSE_SECCOMP] = "a seccomp filter denies the system call; see `pmushim doctor`",
    [CAUSE_DESCRIPTORS] = "no file descriptor could be spared; raise `ulimit -n`",
    [CAUSE_LOCKED_MEMORY] = "no locked memory was left for a ring; raise `ulimit -l`",
    [CAUSE_MEMORY] = "no memory could be spared; raise `ulimit -v`",
    [CAUSE_PMU_BUSY] = "the event never got a hardware counter; count fewer events",
    [CAUSE_CLOSED] = "the program closed the counter's descriptor",
    [CAUSE_SETTING] = "the settings chose this",
    [CAUSE_OLD_KERNEL] =
        "perf cannot sample the kernel without disturbing the program before Linux 6.11",
    [CAUSE_DEBUGGER] = "a debugger is attached, and would stop at each of perf's samples",
    [CAUSE_RAW_SIGNALS] = "this Go program bypasses libc, so no signal is safe; build it with cgo",
    [CAUSE_SIGNAL_HELD] = "the program kept the sampling signal pending for itself",
    [CAUSE_SHORT_THREAD] = "the thread was too short to be worth a ring",
    [CAUSE_NO_TIMER] = "the kernel refused a CPU timer; raise `ulimit -i`",
    [CAUSE_UNREADABLE] = "the thread was still running, and /proc was out of reach",
    [CAUSE_SWITCHES] =
        "the full rate would slow a thread that switches so often; PMUSHIM_FREQ forces it",
    [CAUSE_HECTIC] =
        "perf would slow a thread that switches so often; PMUSHIM_SOURCE=perf gives kernel frames",
};

static const char *const drops[DROPS] = {
    [DROP_RING_FULL] = "the sampling ring was full; lower PMUSHIM_FREQ",
    [DROP_THROTTLED] = "the kernel throttled the event; lower PMUSHIM_FREQ",
    [DROP_SIZE_CAP] = "the run reached its size cap; raise PMUSHIM_MAX_SIZE",
    [DROP_DISK_FULL] = "the disk was full",
    [DROP_FILE_LIMIT] = "the profile reached the file size limit; raise `ulimit -f`",
    [DROP_MEMORY] = "no address space could be spared; raise `ulimit -v`",
    [DROP_UNREACHABLE] = "the profile was moved, or the program's confinement kept it from growing",
    [DROP_REGION] = "a thread's totals for a region had no room; raise PMUSHIM_MAX_SIZE",
};

static const char unknown[] = "a cause that this version of pmushim does not know";

const char *cause_text(unsigned cause)
{
    return cause < CAUSES ? causes[cause] : unknown;
}

const char *drop_text(unsigned drop)
{
    return drop < DROPS ? drops[drop] : unknown;
}
