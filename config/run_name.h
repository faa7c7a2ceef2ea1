/* Names a new run, for the shim and for the commands that launch one. */
#ifndef PMUSHIM_CONFIG_RUN_NAME_H
#define PMUSHIM_CONFIG_RUN_NAME_H

#include <stddef.h>
#include <stdint.h>

/* Writes a folder name such as 20270102-140402-sqlite3-9f3a61c2, from the UTC time, the safe
 * characters of command and the random bits. Makes no system call and touches no libc state. */
void run_name_make(char *name, size_t size, uint64_t realtime_ns, const char *command,
                   uint32_t random);

#endif
