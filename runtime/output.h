/* Chooses where the run's files go. */
#ifndef PMUSHIM_RUNTIME_OUTPUT_H
#define PMUSHIM_RUNTIME_OUTPUT_H

#include "include/settings.h"

/* Makes the settings' paths absolute, and names the run if nobody has. The settings must last. */
void output_choose(struct settings *settings);

#endif
