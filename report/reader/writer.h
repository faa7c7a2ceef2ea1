/* Ties a running process to the profile that it writes, through /proc and without disturbing it. */
#ifndef PMUSHIM_REPORT_READER_WRITER_H
#define PMUSHIM_REPORT_READER_WRITER_H

#include <stdint.h>

/* Returns the path of a file that the process writes through a mapping and whose name ends so, as
 * the process sees it, for free(). Else returns nullptr, with errno 0 if there is no such file. */
char *writer_profile(uint32_t pid, const char *ending);

/* Reads the present name of a thread, or leaves name alone. */
enum { WRITER_NAME_SIZE = 16 };
void writer_thread_name(uint32_t pid, uint32_t tid, char name[WRITER_NAME_SIZE]);

#endif
