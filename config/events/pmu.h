/* The PMUs that sysfs describes. */
#ifndef PMUSHIM_CONFIG_EVENTS_PMU_H
#define PMUSHIM_CONFIG_EVENTS_PMU_H

#include "config/events/event.h"
#include "config/span.h"

/* Opens a folder below the root of sysfs. Returns a descriptor or a negative errno. */
int sysfs_open(const char *sysfs, const char *path);

#define SYSFS_PMUS "bus/event_source/devices"

/* Does a PMU of this name count the hardware events of threads? */
bool pmu_is_core(const char *name);

/* Is this the name of an event, and not of its scale or unit? */
bool pmu_entry_is_event(const char *entry);

/* Opens the events folder of tracefs. Returns a descriptor or a negative errno. */
int tracefs_open(const char *sysfs);

/* Lists one folder, and reads files only on a machine with several kinds of core. */
void core_pmus_find(struct core_pmus *cores, const char *sysfs);

#endif
