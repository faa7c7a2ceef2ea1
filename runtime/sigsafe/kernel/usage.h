/* Reads what the kernel accounts for every thread and process. */
#ifndef PMUSHIM_KERNEL_USAGE_H
#define PMUSHIM_KERNEL_USAGE_H

#include "include/format.h"

enum usage_result { USAGE_READ_NOTHING, USAGE_READ_CPU, USAGE_READ_ALL };

/* Each leaves alone the fields that it could not read. */
enum usage_result usage_of_this_thread(struct format_usage *usage);
enum usage_result usage_of_process(struct format_usage *usage);

/* For another thread of this process, through /proc. name has room for 16 bytes. */
enum usage_result usage_of_thread(int tid, struct format_usage *usage, char *name);

/* This thread's, in one call, but for USAGE_CPU_NS. Returns false if it cannot be read. */
bool usage_without_clock(struct format_usage *usage);

/* This thread's minor faults so far, or 0. */
uint64_t usage_minor_faults(void);

/* Adds to a sum that other threads or processes add to as well. */
void usage_add_to_overflow(struct format_overflow *overflow, const struct format_usage *usage);

#endif
