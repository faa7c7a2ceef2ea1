/* The shim removes a perf map that it asked for when the process exits; this does so for the
 * processes that ended in another way. */
#ifndef PMUSHIM_REPORT_CMD_LEFTOVER_MAPS_H
#define PMUSHIM_REPORT_CMD_LEFTOVER_MAPS_H

#include "report/reader/recording.h"

void leftover_maps_remove(const struct recording *recording);

#endif
