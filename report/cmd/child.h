/* Runs a command as a shell would: it gets our signals, and we take on its status. */
#ifndef PMUSHIM_REPORT_CMD_CHILD_H
#define PMUSHIM_REPORT_CMD_CHILD_H

#include <stdint.h>
#include <sys/types.h>

#include "include/format.h"

struct child {
    pid_t pid;        /* 0 when there is no command, and we only wait for a signal */
    int status;       /* as a shell gives it, once it has ended */
    int signal;       /* that ended it, or 0 */
    bool interrupted; /* we were asked to stop */
    uint64_t started; /* monotonic_ns */
    uint64_t ended;
    struct format_usage usage; /* its own, and that of the children that it waited for */
};

constexpr uint64_t NO_DEADLINE = UINT64_MAX;

uint64_t monotonic_ns(void);

/* Starts argv, which may be empty. On failure prints why, and sets the status to 126 or 127. */
bool child_start(struct child *child, char **argv);

/* Returns true once it has ended, or false at the deadline. */
bool child_wait(struct child *child, uint64_t deadline);

/* Returns the status to exit with. After Ctrl-C it dies of it instead, so that a loop stops. */
int child_pass_status(const struct child *child);

#endif
