#include "config/events/catalog.h"

#include <stdio.h>
#include <string.h>

#include "config/events/generic.h"
#include "config/events/pmu.h"
#include "config/files.h"

static void offer(const struct catalog_visitor *visitor, const char *kind, const char *pmu,
                  struct span names, const char *help)
{
    visitor->visit(visitor->context, &(struct catalog_entry){kind, span_of(pmu), names, help});
}

static void walk_generic(const struct catalog_visitor *visitor)
{
    char name[EVENT_WORD_MAX];

    for (const struct generic_event *event = generic_events; event->names; event++)
        offer(visitor, event->type == PERF_TYPE_HARDWARE ? "hardware" : "software", "",
              span_of(event->names), event->help);
    for (size_t i = 0; cache_event_name(i, name); i++)
        offer(visitor, "cache", "", span_of(name), "");
}

static void walk_pmu(const struct catalog_visitor *visitor, int folder, const char *pmu)
{
    struct folder_walk events = {.folder = folder_open(folder, "events")};
    char terms[256];

    for (const char *name; (name = folder_next(&events));) {
        if (!pmu_entry_is_event(name))
            continue;
        terms[file_text(events.folder, name, terms, sizeof terms).size] = '\0';
        offer(visitor, "pmu", pmu, span_of(name), terms);
    }
    folder_close(events.folder);
}

static void walk_subsystem(const struct catalog_visitor *visitor, int folder, const char *subsystem)
{
    struct folder_walk events = {.folder = folder};
    char name[EVENT_NAME_MAX];

    for (const char *entry; (entry = folder_next(&events));) {
        (void)snprintf(name, sizeof name, "%s:%s", subsystem, entry);
        /* Most of ftrace's own records have no id that perf could open. */
        if (!span_among(span_of(entry), "enable|filter") && strcmp(subsystem, "ftrace") != 0)
            offer(visitor, "tracepoint", "", span_of(name), "");
    }
}

static void walk_folders(const struct catalog_visitor *visitor, int parent,
                         void (*walk)(const struct catalog_visitor *, int, const char *))
{
    struct folder_walk folders = {.folder = parent};

    for (const char *name; (name = folder_next(&folders));) {
        int folder = folder_open(parent, name);
        walk(visitor, folder, name);
        folder_close(folder);
    }
    folder_close(parent);
}

void catalog_walk(const struct settings *settings, const struct catalog_visitor *visitor)
{
    walk_generic(visitor);
    for (struct span rest = span_of(settings->aliases); rest.size;) {
        struct span definition = span_cut(&rest, ";");
        struct span name = span_trim(span_cut(&definition, "="));
        if (name.size)
            offer(visitor, "alias", "", name, "");
    }
    walk_folders(visitor, sysfs_open(settings->sysfs, SYSFS_PMUS), walk_pmu);
    catalog_walk_vendor(visitor);
    walk_folders(visitor, tracefs_open(settings->sysfs), walk_subsystem);
}
