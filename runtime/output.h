/* Where the profile goes: the run's folder, or a private stand-in if that cannot be written. */
#ifndef PMUSHIM_RUNTIME_OUTPUT_H
#define PMUSHIM_RUNTIME_OUTPUT_H

#include "include/settings.h"

/* Makes the settings' paths absolute, and names the run if nobody has. The settings must last. */
void output_choose(struct settings *settings);

/* Creates this image's file and gives it to the store. Safe in the child of a fork. */
void output_create_profile(void);

/* The output folder that holds the profile, or NULL if there is no profile. */
const char *output_folder(void);
bool output_is_fallback(void);

#endif
