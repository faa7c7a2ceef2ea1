/* Reads the settings. This runs inside the host before main: it never calls getenv, writes no
 * output, and with default settings opens no file and allocates nothing. */
#ifndef PMUSHIM_CONFIG_LOAD_H
#define PMUSHIM_CONFIG_LOAD_H

#include "config/problem.h"
#include "include/settings.h"

/* Fills settings, which must start zeroed, from the defaults, the INI file and envp; program picks
 * the [program:GLOB] sections. A wrong setting is reported and keeps its earlier value. Returns how
 * many were wrong. */
int settings_load(struct settings *settings, char *const *envp, const char *program,
                  const struct problem_sink *problems);

/* The same, then applies flags: the value for each enum setting_id, or nullptr. */
int settings_load_flags(struct settings *settings, char *const *envp, const char *const *flags,
                        const char *program, const struct problem_sink *problems);

/* Calls note with the key and value of each INFO_SETTING and INFO_METRIC record for a profile. */
void settings_describe(const struct settings *settings,
                       void (*note)(void *context, const char *key, const char *value),
                       void *context);

#endif
