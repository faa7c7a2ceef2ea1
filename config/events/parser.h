/* What the parts of the event parser share. syntax.c cuts a list into specs; each resolver knows
 * one kind of name and appends the events that it stands for. */
#ifndef PMUSHIM_CONFIG_EVENTS_PARSER_H
#define PMUSHIM_CONFIG_EVENTS_PARSER_H

#include "config/events/event.h"
#include "config/span.h"
#include "config/suggest.h"
#include "config/table.h"

/* S, W and b ask perf for a way of reading or grouping that changes no count here. */
#define MODIFIER_LETTERS "ukhpPGHIDeSWb"

struct parser {
    struct event_list *list;
    const struct settings *settings;
    const struct problem_sink *problems;
    const char *place;       /* begins a message; if nullptr, that is where the ... */
    enum setting_id setting; /* ... setting came from */
    bool sampling;
    bool cores_read;
    bool failed;
    bool in_alias; /* an alias cannot name another */
    uint16_t group;
    struct span spec; /* the one being read */
};

/* Reports `WHAT "PART"HINT in "SPEC"; REMEDY`, unless a mistake already was. Returns false. */
bool parser_fail(struct parser *parser, const char *what, struct span part, const char *hint,
                 const char *remedy);

/* Appends an event. Returns nullptr after reporting that the list is full. */
struct event *parser_add(struct parser *parser, uint32_t type, uint64_t config);

/* Copies text into the list's pool. Returns nullptr after reporting that it is full. */
const char *parser_keep(struct parser *parser, struct span text);

const struct core_pmus *parser_cores(struct parser *parser);

/* Appends the events of a whole list. Returns false after a mistake. */
bool parse_list(struct parser *parser, struct span text);

/* Appends the events of parser->spec, and finds its modifiers. Returns false after a mistake. */
bool resolve_spec(struct parser *parser, struct span *letters);

/* Returns the index of the slash that closes the terms starting at index 0, or the size. */
size_t terms_end(struct span text);

/* Does the spec start with mem: or a probe's prefix? Its slashes then enclose no terms. */
bool spec_has_address(struct span spec);

/* Applies letters such as "upp" to the events from first on. A group's add to its members'. */
bool modifiers_apply(struct parser *parser, size_t first, struct span letters, bool of_group);

/* Leaves only the given modes counted. */
void event_set_modes(struct event *event, bool user, bool kernel, bool hypervisor);

/* Reports that this machine has no such PMU. Returns false. */
bool parser_fail_pmu(struct parser *parser, struct span name);

/* A resolver returns whether the name is of its kind; parser->failed tells of a mistake. Those that
 * take letters start with the whole spec there, and leave what they did not read. */
bool resolve_generic(struct parser *parser, struct span name);
bool resolve_alias(struct parser *parser, struct span name);
bool resolve_sysfs_name(struct parser *parser, struct span name);
bool resolve_pmu(struct parser *parser, struct span name, struct span terms);
bool resolve_tracepoint(struct parser *parser, struct span *letters);
bool resolve_vendor(struct parser *parser, struct span *letters);
bool resolve_breakpoint(struct parser *parser, struct span *letters);
bool resolve_probe(struct parser *parser, struct span *letters);

/* Tries each kind of name that needs no slashes. */
bool resolve_name(struct parser *parser, struct span *letters);

/* Makes an event one of a PMU's: hardware, or machine-wide. Takes the PMU's folder in sysfs. */
void event_bind(struct parser *parser, struct event *event, int folder, const char *pmu);

/* Applies "term=value,alias" to an event of the PMU with this folder, which may be negative. */
bool terms_apply(struct parser *parser, struct event *event, int folder, struct span terms);

/* As perf does, samples every hit of an event that marks a place, unless a rate was given. */
void event_marks_place(struct parser *parser, struct event *event);

/* Checks the user's formulas, and appends the missing events of the chosen metrics. */
void add_metric_events(struct parser *parser);

#endif
