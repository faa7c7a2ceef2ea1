/* Keeps a rotating run within its limits, by removing its oldest windows. */
#ifndef PMUSHIM_STORE_RETENTION_H
#define PMUSHIM_STORE_RETENTION_H

#include "runtime/sigsafe/common.h"

/* Of the windows in the folder run, removes those that began before oldest; and, if the run is near
 * its size cap, this host's part of others that began before current. Times are in seconds. */
void retention_enforce(int run, const char *host, uint64_t oldest, uint64_t current);

#endif
