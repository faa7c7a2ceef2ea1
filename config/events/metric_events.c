/* Adds to a list the events that the chosen metrics need. */
#include "config/events/parser.h"
#include "config/expression.h"
#include "config/metric.h"

static double ignore_name(void *context, struct span)
{
    *(bool *)context = true;
    return 1;
}

static void check_formula(struct parser *parser, const struct metric *metric)
{
    struct span rest = metric->expression;
    bool names_event = false;
    double value;

    parser->spec = metric->expression;
    if (!metric->names.size || span_word(metric->names) != metric->names.size || !rest.size)
        parser_fail(parser, "bad formula", metric->names, "", "write NAME=EXPRESSION");
    else if (!expression_evaluate(&rest, &(struct expression_names){ignore_name, &names_event},
                                  &value))
        parser_fail(parser, rest.size ? "cannot read" : "unfinished formula",
                    rest.size ? rest : parser->spec, "",
                    "use events, numbers, + - * / and brackets, with any other spec in {braces}");
    else if (!names_event)
        parser_fail(parser, "no event in", parser->spec, "", "a metric is made from counts");
}

static bool is_listed(const struct event_list *list, struct span name)
{
    for (size_t i = 0; i < list->count; i++)
        if (event_names_agree(name, span_of(list->events[i].name)))
            return true;
    return false;
}

/* A metric's new events share a group, so that they count over the same time. */
static double add_name(void *context, struct span name)
{
    struct parser *parser = context;
    uint16_t group = parser->group;

    if (parser->failed || span_is(name, "duration_time") || is_listed(parser->list, name))
        return 1;
    parser->group--;
    parse_list(parser, name);
    parser->group = group;
    return 1;
}

static void add_metric(struct parser *parser, struct span wanted)
{
    struct metric_walk walk = {.formulas = span_of(parser->settings->formulas)};
    struct suggestion suggestion = {.typed = wanted};
    struct metric metric;
    double value;

    while (metric_next(&walk, &metric)) {
        for (struct span names = metric.names; names.size;) {
            struct span name = span_cut(&names, "|");
            suggestion_offer(&suggestion, name);
            if (!span_same(name, wanted))
                continue;
            parser->setting = metric.own ? SETTING_FORMULAS : SETTING_METRICS;
            parser->group++;
            expression_evaluate(&metric.expression, &(struct expression_names){add_name, parser},
                                &value);
            return;
        }
    }
    parser->setting = SETTING_METRICS;
    parser->spec.size = 0;
    parser_fail(parser, "unknown metric", wanted, suggestion.phrase, "see `pmushim list metric`");
}

void add_metric_events(struct parser *parser)
{
    struct metric_walk walk = {.formulas = span_of(parser->settings->formulas)};
    struct metric metric;

    parser->setting = SETTING_FORMULAS;
    while (metric_next(&walk, &metric) && metric.own)
        check_formula(parser, &metric);
    for (struct span rest = span_of(parser->settings->metrics); rest.size && !parser->failed;) {
        struct span name = span_trim(span_cut(&rest, ", \t"));
        if (name.size)
            add_metric(parser, name);
    }
}
