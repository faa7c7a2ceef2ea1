/* Reads an INI file as people save it. */
#ifndef PMUSHIM_CONFIG_INI_FILE_H
#define PMUSHIM_CONFIG_INI_FILE_H

#include "config/assign.h"

/* Applies the file that settings->config names. */
void ini_file_load(struct loader *loader, const char *program);

/* Applies the general sections of text, then those for program. Mistakes in any are reported. */
void ini_text_load(struct loader *loader, struct span text, const char *program);

#endif
