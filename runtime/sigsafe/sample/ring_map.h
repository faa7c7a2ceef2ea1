/* Opens a perf event on the calling thread, and keeps only its mapping. Signals must be blocked. */
#ifndef PMUSHIM_SAMPLE_RING_MAP_H
#define PMUSHIM_SAMPLE_RING_MAP_H

#include <linux/perf_event.h>

#include "runtime/sigsafe/sample/ring.h"

/* These return 0 or a negative errno. The usual size is a page; 0 gives signals and no records. */
int ring_open(struct ring *ring, struct perf_event_attr *attr);
int ring_open_sized(struct ring *ring, struct perf_event_attr *attr, size_t size);

void ring_close(struct ring *ring);

/* Ends the event of any thread, and leaves the ring's addresses readable. */
void ring_silence(const struct ring *ring);

#endif
