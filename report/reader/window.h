/* The windows of a run that was recorded with rotation. Each is a folder in the run's own, named by
 * its start and its end, in seconds since 1970. */
#ifndef PMUSHIM_REPORT_READER_WINDOW_H
#define PMUSHIM_REPORT_READER_WINDOW_H

#include <stdint.h>

#include "report/reader/folder.h"

/* Windows by their starts, or by any time that they hold. All zeroes takes every one. */
struct window_range {
    uint64_t since, until; /* seconds since 1970; until is left out, and 0 is no end */
    bool last;             /* only the latest that is over */
};

static inline bool window_range_is_set(const struct window_range *range)
{
    return range->since || range->until || range->last;
}

/* Adds the folders of a run's windows. Sorting puts the oldest first. */
void window_list(struct path_list *windows, const char *run);
void window_sort(struct path_list *windows);

uint64_t window_start(const char *folder);

/* Says whether a folder is a window, rather than a run that is named like one. */
bool window_is(const char *folder);

/* Turns "last" into times, by these windows. Returns false if the range holds none of them. */
bool window_settle(struct window_range *range, struct path_list *windows);

/* Adds the profiles of a run whose names begin with prefix, the newest windows' first, up to limit.
 * prefix and range may be nullptr. */
void window_list_profiles(struct path_list *files, const char *run, const char *prefix,
                          const struct window_range *range, size_t limit);

#endif
