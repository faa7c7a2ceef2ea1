/* Folders that are read together may each hold a copy of one profile. */
#ifndef PMUSHIM_REPORT_READER_COPIES_H
#define PMUSHIM_REPORT_READER_COPIES_H

#include "report/reader/recording.h"

/* Keeps only the latest copy of each profile. */
void copies_drop(struct recording *recording);

#endif
