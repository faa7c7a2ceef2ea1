/* Opens files whose names came from a profile or a shared folder. */
#ifndef PMUSHIM_REPORT_UTIL_FILE_H
#define PMUSHIM_REPORT_UTIL_FILE_H

#include <stddef.h>
#include <sys/stat.h>

/* Returns a descriptor for reading, or negative errno: -EINVAL for anything but a regular file, so
 * that no pipe or device is ever opened. */
int file_open_regular(const char *path, struct stat *status);

/* Reads from the start of the file until size bytes, the end or an error. Returns the bytes read.
 */
size_t file_read_start(int fd, void *buffer, size_t size);

/* The same from any offset. */
size_t file_read_at(int fd, void *buffer, size_t size, size_t offset);

/* This boot's ID as the shim records it, or "" if it is not known. Any thread may call this. */
const char *file_boot_id(void);

#endif
