/* Walks the event names that a machine has, for `pmushim list` and for suggestions. */
#ifndef PMUSHIM_CONFIG_EVENTS_CATALOG_H
#define PMUSHIM_CONFIG_EVENTS_CATALOG_H

#include "config/span.h"
#include "include/settings.h"

struct catalog_entry {
    const char *kind;
    struct span pmu;   /* empty unless the spec is PMU/NAME/ */
    struct span names; /* "name|alias" */
    const char *help;  /* may be empty */
};

struct catalog_visitor {
    void (*visit)(void *context, const struct catalog_entry *entry);
    void *context;
};

void catalog_walk(const struct settings *settings, const struct catalog_visitor *visitor);

/* The part of that walk which asks libpfm4. */
void catalog_walk_vendor(const struct catalog_visitor *visitor);

/* Can libpfm4 be loaded? */
bool vendor_available(void);

#endif
