/* A recording in one compressed file. docs/reports.md describes it. */
#ifndef PMUSHIM_REPORT_READER_PACK_H
#define PMUSHIM_REPORT_READER_PACK_H

#include "report/reader/recording.h"

/* Writes the recording with these names, and closes fd. Returns false, with errno, if that fails.
 */
bool pack_write(int fd, const struct recording *recording, const char *names);

/* Adds to a recording. Returns false if the file is not a pack. A damaged pack gives what
 * precedes the damage, and a note. */
bool pack_read(struct recording *recording, const struct run_choice *choice);

#endif
