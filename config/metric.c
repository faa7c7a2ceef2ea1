#include "config/metric.h"

#include <math.h>
#include <string.h>

#include "config/events/generic.h"
#include "config/events/parser.h"
#include "config/expression.h"

static const struct {
    const char *names, *expression, *label;
} built_in[] = {
    {"cpus-utilized|cpus-utilised|cpu-utilization", "task-clock / duration_time", "CPUs utilized"},
    {"ghz", "cycles / task-clock", "GHz"},
    {"ipc", "instructions / cycles", "insn per cycle"},
    {"cpi", "cycles / instructions", "cycles per insn"},
    {"branch-miss-rate", "100 * branch-misses / branches", "% of all branches"},
    {"cache-miss-rate", "100 * cache-misses / cache-references", "% of all cache refs"},
    {"l1d-miss-rate", "100 * L1-dcache-load-misses / L1-dcache-loads", "% of all L1-dcache loads"},
    {"l1i-miss-rate", "100 * L1-icache-load-misses / L1-icache-loads", "% of all L1-icache loads"},
    {"llc-miss-rate", "100 * LLC-load-misses / LLC-loads", "% of all LLC loads"},
    {"dtlb-miss-rate", "100 * dTLB-load-misses / dTLB-loads", "% of all dTLB loads"},
    {"itlb-miss-rate", "100 * iTLB-load-misses / iTLB-loads", "% of all iTLB loads"},
    {"frontend-idle", "100 * stalled-cycles-frontend / cycles", "% frontend cycles idle"},
    {"backend-idle", "100 * stalled-cycles-backend / cycles", "% backend cycles idle"},
};

bool metric_next(struct metric_walk *walk, struct metric *metric)
{
    while (walk->formulas.size) {
        struct span formula = span_trim(span_cut(&walk->formulas, ";"));
        if (!formula.size)
            continue;
        struct span name = span_trim(span_cut(&formula, "="));
        *metric = (struct metric){name, span_trim(formula), name, true};
        return true;
    }
    if (walk->built_in == sizeof built_in / sizeof *built_in)
        return false;
    size_t row = walk->built_in++;
    *metric = (struct metric){span_of(built_in[row].names), span_of(built_in[row].expression),
                              span_of(built_in[row].label), false};
    return true;
}

bool event_names_agree(struct span a, struct span b)
{
    const struct generic_event *generic = generic_find(a);
    uint64_t first;
    uint64_t second;

    if (generic)
        return span_among(b, generic->names);
    return span_same(a, b) || (!generic_find(b) && cache_event_config(a, &first) &&
                               cache_event_config(b, &second) && first == second);
}

/* Splits "cycles:u" or "cpu/event=1/u" before its modifiers, and returns those. */
static struct span take_modes(struct span *name)
{
    struct span whole = *name;
    size_t start = whole.size;

    while (start && strchr(MODIFIER_LETTERS, whole.at[start - 1]))
        start--;
    if (!start || !strchr(":/", whole.at[start - 1]))
        return span_after(whole, whole.size);
    *name = span_first(whole, start - (whole.at[start - 1] == ':'));
    return span_after(whole, start);
}

/* Precision and pinning do not change what is counted. */
static unsigned mode_bits(struct span modes)
{
    static const char letters[] = "ukGHI";
    unsigned bits = 0;

    for (size_t i = 0; letters[i]; i++)
        bits |= (memchr(modes.at, letters[i], modes.size) ? 1U : 0U) << i;
    return (bits & 3) == 3 ? bits & ~3U : bits;
}

struct lookup {
    const struct metric_count *counts;
    size_t count;
    size_t anchor; /* the count that stands for the first name */
    bool anchored;
    struct span modes;
};

static bool count_fits(const struct lookup *lookup, size_t index, struct span wanted)
{
    struct span name = span_of(lookup->counts[index].name);
    struct span modes = take_modes(&name);
    struct span wanted_modes = take_modes(&wanted);

    if (!event_names_agree(wanted, name))
        return false;
    if (wanted_modes.size)
        return mode_bits(modes) == mode_bits(wanted_modes);
    const struct generic_event *generic = generic_find(name);
    return !lookup->anchored || (generic && generic->flags & EVENT_TIME) ||
           mode_bits(modes) == mode_bits(lookup->modes);
}

static double look_up(void *context, struct span wanted)
{
    struct lookup *lookup = context;

    if (!lookup->anchored) {
        bool fits = count_fits(lookup, lookup->anchor, wanted);
        struct span name = span_of(lookup->counts[lookup->anchor].name);
        /* The modes that an expression spells out are not passed on to its other names. */
        if (!take_modes(&wanted).size)
            lookup->modes = take_modes(&name);
        lookup->anchored = true;
        if (!fits)
            lookup->count = 0;
        return fits ? lookup->counts[lookup->anchor].value : NAN;
    }
    for (size_t i = 0; i < lookup->count; i++)
        if (!isnan(lookup->counts[i].value) && count_fits(lookup, i, wanted))
            return lookup->counts[i].value;
    return NAN;
}

size_t metrics_compute(const char *formulas, const struct metric_count *counts, size_t count,
                       struct metric_value *values, size_t room)
{
    struct metric_walk walk = {.formulas = span_of(formulas)};
    struct metric metric;
    size_t made = 0;

    while (metric_next(&walk, &metric)) {
        for (size_t anchor = 0; anchor < count && made < room; anchor++) {
            struct lookup lookup = {counts, count, anchor, .modes = span_of("")};
            struct span text = metric.expression;
            double value;
            if (expression_evaluate(&text, &(struct expression_names){look_up, &lookup}, &value) &&
                isfinite(value) && lookup.anchored && lookup.count)
                values[made++] = (struct metric_value){metric, value, anchor, lookup.modes};
        }
    }
    return made;
}
