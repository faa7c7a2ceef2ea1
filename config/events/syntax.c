/* Cuts a list into groups and specs, and gives each event its name. */
#include <string.h>

#include "config/events/parser.h"

static const char separators[] = ", \t\r\n{}";

size_t terms_end(struct span text)
{
    bool quoted = false;

    for (size_t i = 0; i < text.size; i++) {
        quoted ^= text.at[i] == '\'' || text.at[i] == '"';
        if (text.at[i] == '/' && !quoted)
            return i;
    }
    return text.size;
}

/* Commas between a spec's slashes are its own. */
static size_t spec_size(struct span text)
{
    size_t plain = span_find(text, separators);
    size_t open = span_find(span_first(text, plain), "/");

    if (open == plain || spec_has_address(text))
        return plain;
    size_t close = open + 1 + terms_end(span_after(text, open + 1));
    return close >= text.size ? text.size : close + span_find(span_after(text, close), separators);
}

static void name_append(struct event *event, struct span text)
{
    size_t used = strlen(event->name);
    size_t room = sizeof event->name - used;

    span_copy(event->name + used, room, span_first(text, room - 1));
}

/* Shows in an event's name the letters that it got from elsewhere. */
static void name_add_letters(struct event *event, struct span letters)
{
    struct span name = span_of(event->name);
    size_t start = name.size;

    while (start && strchr(MODIFIER_LETTERS, name.at[start - 1]))
        start--;
    if (!start || !strchr(":/", name.at[start - 1])) {
        name_append(event, span_of(":"));
        start = name.size;
    }
    for (size_t i = 0; i < letters.size; i++)
        if (letters.at[i] == 'p' || !strchr(event->name + start, letters.at[i]))
            name_append(event, (struct span){letters.at + i, 1});
}

static bool parse_spec(struct parser *parser, struct span spec)
{
    struct event_list *list = parser->list;
    size_t first = list->count;
    struct span letters = {spec.at, 0};

    parser->spec = spec;
    if (spec.size >= EVENT_NAME_MAX - 8 && !memmem(spec.at, spec.size, "name=", 5))
        return parser_fail(parser, "too long a name", spec, "", "give the event a name= term");
    if (!resolve_spec(parser, &letters) || !modifiers_apply(parser, first, letters, false))
        return false;
    for (size_t i = first, head = first; i < list->count; i++) {
        struct event *event = &list->events[i];
        if (!event->name[0])
            name_append(event, spec);
        if (strcmp(event->name, list->events[head].name) != 0)
            head = i;
        list->events[head].parts++;
    }
    for (size_t i = first; i < list->count; i++)
        if (list->events[i].parts == 1)
            list->events[i].pmu[0] = '\0';
    return true;
}

static struct span skip_commas(struct span text)
{
    do
        text = span_trim(text);
    while (span_take(&text, ","));
    return text;
}

/* Reads from just after "{" to the end of the group's modifiers. */
static bool parse_group(struct parser *parser, struct span *text)
{
    struct event_list *list = parser->list;
    struct span group = {text->at - 1, text->size + 1};
    size_t first = list->count;

    while (*text = skip_commas(*text), !span_take(text, "}")) {
        size_t size = spec_size(*text);
        parser->spec = group;
        if (!size)
            return parser_fail(parser, text->size ? "nested group" : "unclosed group", group, "",
                               "end each group with }");
        if (!parse_spec(parser, span_first(*text, size)))
            return false;
        *text = span_after(*text, size);
    }
    struct span letters = span_first(*text, span_find(*text, separators));
    *text = span_after(*text, letters.size);
    parser->spec = span_first(group, (size_t)(text->at - group.at));
    if (first == list->count)
        return parser_fail(parser, "empty group", parser->spec, "", "name an event in it");
    span_take(&letters, ":");
    if (!modifiers_apply(parser, first, letters, true))
        return false;
    for (size_t i = first; i < list->count && letters.size; i++)
        name_add_letters(&list->events[i], letters);
    return true;
}

/* The usage fields hold a count only if it takes in every mode. Clocks ignore the modes. */
static void settle_modes(struct parser *parser, struct event *event)
{
    const struct settings *settings = parser->settings;
    bool counted_clock = event->flags & EVENT_TIME && !parser->sampling;
    bool has_modes = event->kind == EVENT_KIND_PERF && !(event->flags & EVENT_MACHINE);

    if ((settings->all_user || settings->all_kernel) && !event->modes_given && has_modes &&
        !counted_clock) {
        event_set_modes(event, settings->all_user, settings->all_kernel, false);
        name_add_letters(event, span_of(settings->all_user ? "u" : "k"));
    }
    if ((event->attr.exclude_user || event->attr.exclude_kernel) && !counted_clock)
        event->usage = 0;
}

bool parse_list(struct parser *parser, struct span text)
{
    size_t first = parser->list->count;

    while (!parser->failed && (text = skip_commas(text)).size) {
        size_t size = spec_size(text);
        struct span rest = span_after(text, size);
        parser->group++;
        parser->spec = span_first(text, size + 1);
        /* A word before the brace is perf's name for the group. */
        if (span_word(text) == size && span_take(&rest, "{"))
            parse_group(parser, &rest);
        else if (size)
            parse_spec(parser, span_first(text, size));
        else
            parser_fail(parser, "stray", span_first(text, 1), "", "open the group with {");
        text = rest;
    }
    parser->spec.size = 0;
    for (size_t i = first; i < parser->list->count; i++)
        settle_modes(parser, &parser->list->events[i]);
    return !parser->failed;
}
