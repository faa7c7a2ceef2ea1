/* Reads the times of day and ages that pick a run's windows. */
#ifndef PMUSHIM_REPORT_CMD_WHEN_H
#define PMUSHIM_REPORT_CMD_WHEN_H

#include <stdint.h>

/* Takes the argument of flag as seconds since 1970. Returns a status, and has said why if not OK.
 */
int when_parse(const char *flag, const char *text, uint64_t *seconds);

#endif
