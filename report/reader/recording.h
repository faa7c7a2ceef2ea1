/* Chooses a run, or all runs, and reads its files into memory. */
#ifndef PMUSHIM_REPORT_READER_RECORDING_H
#define PMUSHIM_REPORT_READER_RECORDING_H

#include "report/reader/profile.h"
#include "report/reader/window.h"

#define KEPT_NAMES_SUFFIX ".names"
#define NO_WINDOWS "this run has no windows; record it with PMUSHIM_ROTATE, such as 1min"

struct run_choice {
    const char *path;  /* an output folder, a run's own folder, one profile or a pack */
    char *const *more; /* further folders or profiles, such as those of other hosts */
    size_t more_count;
    const char *prefix; /* path is a run's own folder; read only the profiles that begin so */
    const char *run;    /* a run's name, or nullptr for the newest */
    struct window_range windows;
    bool no_profiles; /* only find the folders */
    bool all;
    unsigned back; /* take the run this many before the newest */
    bool paired;   /* the caller reads the last two runs, so needs no note that there are others */
};

/* All zeroes is an empty one. */
struct recording {
    VEC(struct profile) profiles;
    VEC(char *) runs;                /* their names */
    VEC(char *) notes;               /* lines for the user */
    struct format_overflow overflow; /* of all the ledgers */
    VEC(char *) names;               /* one for each pack: see model/stored_names.h */
    VEC(char *) kept_names;          /* the files that record left: see model/stored_names.h */
    struct path_list folders; /* of the runs, if the choice asks for windows or no profiles */
    const char *prefix;       /* these three are the choice's */
    struct window_range windows;
    bool no_profiles;
    char *error; /* why recording_open failed */
};

/* Returns 0, or -1 with error set. Call recording_free either way. */
int recording_open(struct recording *recording, const struct run_choice *choice);
void recording_free(struct recording *recording);

void recording_add_overflow(struct recording *recording, const struct format_overflow *overflow);

#endif
