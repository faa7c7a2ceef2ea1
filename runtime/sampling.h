/* Settles how this process is sampled, and claims the signals for it. */
#ifndef PMUSHIM_RUNTIME_SAMPLING_H
#define PMUSHIM_RUNTIME_SAMPLING_H

#include "config/events/event.h"

/* Fills in the sampling part of the plan, by trying each event. Signals must be blocked. */
void sampling_plan(const struct settings *settings, const struct event_list *events);

#endif
