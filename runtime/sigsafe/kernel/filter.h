/* What we know of the host's seccomp filters: a copy of each that it installs, and the calls that
 * an inherited one was found to kill for. */
#ifndef PMUSHIM_KERNEL_FILTER_H
#define PMUSHIM_KERNEL_FILTER_H

#include <linux/filter.h>

#include "runtime/sigsafe/kernel/sys.h"

/* A bit for each copied filter. */
typedef uint64_t filter_set;

bool filter_permits(const struct sys_request *request);

/* The calls of one number that agree with a request in some bits of one argument. */
struct filter_ban {
    struct sys_request request;
    unsigned argument;
    uint32_t bits;
};

enum { FILTER_MAX_BANS = 63 };

/* Marks the chosen entries of a lasting table as never to be made. */
void filter_ban(const struct filter_ban *table, uint64_t chosen);

/* Keeps a copy of a filter, and returns its bit. If there is no room, the bit forbids everything.
 * The caller keeps other threads from adding one at the same time. */
filter_set filter_copy(const struct sock_fprog *program);

/* Whether these filters would allow a call, in force or not. */
bool filter_set_permits(filter_set filters, const struct sys_request *request);

/* Puts filters in force on this thread or on all, and returns those that were not so already. */
filter_set filter_add(filter_set filters, bool all_threads);
void filter_withdraw(filter_set filters, bool all_threads);

/* A new thread inherits its creator's filters. One that never says so is taken to have them all. */
filter_set filter_own(void);
void filter_inherit(filter_set filters);

#endif
