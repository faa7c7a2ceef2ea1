/* Makes each profile's file: in the run's folder, or in a private stand-in if that cannot be
 * written. */
#ifndef PMUSHIM_STORE_PLACE_H
#define PMUSHIM_STORE_PLACE_H

#include "include/settings.h"
#include "runtime/sigsafe/common.h"

enum { PLACE_TEMPORARY_MAX = 256 };

struct place_names {
    const char *prefix, *host; /* of each file's name */
    const char *job;           /* that the run is to claim, or nullptr */
    const char *temporary;     /* the folder for the stand-in */
};

/* The settings' output must be absolute. All of these must last. */
void place_choose(const struct settings *settings, struct place_names names);

/* Makes a file for store_begin. is_later: the image has had one before, here or in a parent.
 * Under rotation it goes in the window that holds now, on CLOCK_REALTIME, and old windows are
 * removed. Returns false if there was no folder to make it in. */
bool place_prepare_profile(bool is_later, uint64_t now);

/* The output folder that holds the profile, or nullptr if there has been no profile. */
const char *place_folder(void);
bool place_is_fallback(void);

#endif
