/* What `pmushim doctor` finds out, apart from what it makes of it. */
#ifndef PMUSHIM_REPORT_CMD_CHECKUP_H
#define PMUSHIM_REPORT_CMD_CHECKUP_H

#include <stdio.h>

#include "config/events/event.h"
#include "report/cmd/perf_io.h"

struct checkup {
    char kernel[160];
    char shim[PATH_MAX]; /* empty if it was not found */
    bool is_arm, is_virtual;
    bool has_paranoid;
    long paranoid;
    enum filtering filtering;
    /* What opening each kind of event gave: 0 or a negative errno. */
    int open_user, open_kernel, open_machine, open_hardware;
    struct core_pmus cores;
    bool watchdog; /* holds one hardware counter */
    int tracefs;   /* 0 or a negative errno */
    bool has_uprobe, has_kprobe, has_libpfm, has_libunwind;
    uint64_t descriptors, locked_bytes, pending_signals, file_size, address_space; /* limits */
    uint64_t sample_rate; /* the kernel's limit, or 0 */
};

void checkup_make(struct checkup *checkup, const char *sysfs);

/* Says what works, and for the rest why not and what to set. */
void checkup_print(const struct checkup *checkup, FILE *out);

#endif
