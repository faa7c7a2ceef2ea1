/* SUBSYSTEM:NAME, from tracefs. Either part may be a pattern. */
#include <fnmatch.h>
#include <stdio.h>

#include "config/events/parser.h"
#include "config/events/pmu.h"
#include "config/files.h"

static bool matches(struct span wanted, const char *entry)
{
    char pattern[EVENT_NAME_MAX];

    return span_is(wanted, entry) ||
           (span_find(wanted, "*?[") < wanted.size && span_copy(pattern, sizeof pattern, wanted) &&
            fnmatch(pattern, entry, FNM_CASEFOLD) == 0);
}

static void add_from(struct parser *parser, int folder, const char *subsystem, struct span wanted,
                     struct span letters)
{
    struct folder_walk walk = {.folder = folder};
    bool is_pattern = span_find(parser->spec, "*?[") < parser->spec.size;

    for (const char *name; !parser->failed && (name = folder_next(&walk));) {
        char path[EVENT_NAME_MAX + 4];
        struct event *event;
        uint64_t id;
        if (!matches(wanted, name))
            continue;
        (void)snprintf(path, sizeof path, "%s/id", name);
        if (!file_integer(folder, path, &id) ||
            !(event = parser_add(parser, PERF_TYPE_TRACEPOINT, id)))
            continue;
        event->kernel_only = true;
        event_marks_place(parser, event);
        if (is_pattern)
            (void)snprintf(event->name, sizeof event->name, "%s:%s%s%.*s", subsystem, name,
                           letters.size ? ":" : "", SPAN_ALL(letters));
    }
}

bool resolve_tracepoint(struct parser *parser, struct span *letters)
{
    struct folder_walk walk = {.folder = tracefs_open(parser->settings->sysfs)};
    struct span rest = *letters;
    struct span subsystem = span_cut(&rest, ":");
    struct span name = span_cut(&rest, ":");
    size_t first = parser->list->count;

    for (const char *entry; !parser->failed && (entry = folder_next(&walk));) {
        if (!matches(subsystem, entry))
            continue;
        int folder = folder_open(walk.folder, entry);
        add_from(parser, folder, entry, name, rest);
        folder_close(folder);
    }
    folder_close(walk.folder);
    if (parser->list->count == first && !parser->failed)
        return false;
    *letters = rest;
    return true;
}
