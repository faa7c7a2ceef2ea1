/* The event names that mean the same on every machine: hardware, software, cache and raw. */
#ifndef PMUSHIM_CONFIG_EVENTS_GENERIC_H
#define PMUSHIM_CONFIG_EVENTS_GENERIC_H

#include "config/events/event.h"
#include "config/span.h"

struct generic_event {
    const char *names; /* "name|alias" */
    const char *help;
    uint32_t type;
    uint32_t config;
    uint32_t usage;
    uint16_t flags;
    bool kernel_only;
    enum event_kind kind;
};

/* Ends with a nullptr name. */
extern const struct generic_event generic_events[];

const struct generic_event *generic_find(struct span name);

/* Reads a name such as L1-dcache-load-misses. */
bool cache_event_config(struct span name, uint64_t *config);

/* Writes the name of the cache event with this index, counting from 0. False past the last. */
bool cache_event_name(size_t index, char name[EVENT_WORD_MAX]);

/* Reads a raw code such as r1B0. */
bool raw_event_config(struct span name, uint64_t *config);

#endif
