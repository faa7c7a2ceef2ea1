/* Decides what kind of name a spec holds. */
#include "config/events/generic.h"
#include "config/events/parser.h"

bool resolve_spec(struct parser *parser, struct span *letters)
{
    struct span name;

    *letters = parser->spec;
    name = span_cut(letters, ":");
    if (resolve_generic(parser, name))
        return !parser->failed;
    struct suggestion suggestion = {.typed = name};
    for (const struct generic_event *event = generic_events; event->names; event++)
        suggestion_offer_each(&suggestion, event->names);
    return parser_fail(parser, "unknown event", name, suggestion.phrase, "see `pmushim list`");
}
