/* Finds the profiles that a run gains while it is being watched. */
#ifndef PMUSHIM_REPORT_READER_ARRIVALS_H
#define PMUSHIM_REPORT_READER_ARRIVALS_H

#include "report/reader/profile.h"
#include "report/util/map.h"

struct profile_list {
    struct profile *at;
    size_t count, capacity;
};

/* All zeroes watches nothing. */
struct arrivals {
    struct pool folders; /* of runs */
    struct pool names;   /* of the files that were seen */
    VEC(uint8_t) looks;  /* for each name, how often its file was not ready */
    char *output;        /* the folder that the run was meant for */
    uint64_t since;      /* windows that ended by then gain no more files */
};

/* Returns the folder of a profile's run, for free(). The profile may be in a window's, below it. */
char *arrivals_run_folder(const struct profile *profile);

/* Watches the run of this profile. Takes the profile over, and adds it to ready unless its writer
 * is still describing itself; then it arrives later. */
void arrivals_offer(struct arrivals *arrivals, struct profile *profile, struct profile_list *ready);

/* Adds the profiles that are new since the last call. */
void arrivals_collect(struct arrivals *arrivals, struct profile_list *ready);

void arrivals_free(struct arrivals *arrivals);

#endif
