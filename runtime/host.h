/* What kind of program we are in, found out once at start-up. */
#ifndef PMUSHIM_RUNTIME_HOST_H
#define PMUSHIM_RUNTIME_HOST_H

#include <limits.h>

#include "runtime/sigsafe/common.h"

struct host {
    bool is_traced;
    bool is_bare_go;       /* Go without cgo: it sets its handlers and ends without libc */
    bool is_filtered;      /* it started under seccomp */
    uint64_t filter_count; /* of those filters, or 0 if the kernel does not say */
    unsigned kernel;       /* HOST_KERNEL */
    struct range stack;    /* of the main thread */
    char name[65];         /* of the machine; safe in a file's name */
    char command[256];
    char executable[PATH_MAX];
    char folder[PATH_MAX]; /* in which it started */
};

#define HOST_KERNEL(major, minor) ((major) * 1000U + (minor))

extern struct host host;

/* Finds is_traced and the seccomp state, by no system call that the loader has not already made. */
void host_read_status(void);

/* Finds the rest. */
void host_inspect(void);

/* Finds the vDSO's clock. */
void host_find_clock(void);

/* The arguments and environment that the kernel laid out, which libc may not have noted yet. */
char **host_first_arguments(void);
char **host_first_environment(void);

#endif
