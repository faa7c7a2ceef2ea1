/* Counts running processes, or every CPU, from the tool. Each reading is a profile in memory, so
 * that it is summed and scaled as the shim's are. */
#ifndef PMUSHIM_REPORT_CMD_STAT_OUTSIDE_H
#define PMUSHIM_REPORT_CMD_STAT_OUTSIDE_H

#include "config/events/counter_set.h"
#include "report/reader/recording.h"

/* All zeroes is one that counts nothing. */
struct outside {
    struct counter_plan plan;
    VEC(struct outside_target) targets;
    VEC(int) pids;
};

/* pids is a list such as "12,34", or nullptr for every CPU. Changes list, which must outlast this.
 * Returns an exit status, having said what is wrong if it is not 0. */
int outside_open(struct outside *outside, struct event_list *list, const char *pids);

void outside_read(struct outside *outside, struct recording *recording);

/* Have all the processes ended? Never true of CPUs. */
bool outside_ended(const struct outside *outside);

void outside_close(struct outside *outside);

#endif
