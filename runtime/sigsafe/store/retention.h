/* Keeps a rotating run within its limits, by removing its oldest windows. */
#ifndef PMUSHIM_STORE_RETENTION_H
#define PMUSHIM_STORE_RETENTION_H

#include "runtime/sigsafe/text.h"

/* Adds the name of a window's folder. Times here are in seconds since 1970. */
void retention_name_window(struct text *text, struct range window);

/* Of the windows in the folder run, removes those that had ended by oldest; and, if the run is near
 * its size cap, this host's part of others that ended before the window now. One thread at a time.
 */
void retention_enforce(int run, const char *host, uint64_t oldest, struct range now);

/* Spares the open profile for as long as it is mapped. */
void retention_hold(int fd);

#endif
