/* Counts the process's calls that could not be measured as they were made. */
#ifndef PMUSHIM_REGION_MISTAKES_H
#define PMUSHIM_REGION_MISTAKES_H

#include "include/format_region.h"
#include "runtime/sigsafe/store/stream.h"

/* Keeps the first name of each kind, which may be nullptr. Needs no lock and no signals blocked. */
void mistakes_count(enum region_mistake kind, const char *name, uint64_t count);

/* Brings the profile up to date. The caller holds the lock of the stream's thread. */
void mistakes_store(struct stream *stream);

void mistakes_after_fork(void);

#endif
