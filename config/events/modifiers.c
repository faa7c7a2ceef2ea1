/* The letters after an event or a group, with perf's meanings. */
#include <string.h>

#include "config/events/parser.h"

static size_t count_of(struct span letters, char letter)
{
    size_t count = 0;

    for (size_t i = 0; i < letters.size; i++)
        count += letters.at[i] == letter;
    return count;
}

void event_set_modes(struct event *event, bool user, bool kernel, bool hypervisor)
{
    event->attr.exclude_user = !user;
    event->attr.exclude_kernel = !kernel;
    event->attr.exclude_hv = !hypervisor;
    event->modes_given = true;
}

static void apply_modes(struct event *event, struct span letters)
{
    const struct perf_event_attr *attr = &event->attr;
    bool given = event->modes_given;

    if (span_find(letters, "ukh") < letters.size)
        event_set_modes(event, count_of(letters, 'u') || (given && !attr->exclude_user),
                        count_of(letters, 'k') || (given && !attr->exclude_kernel),
                        count_of(letters, 'h') || (given && !attr->exclude_hv));
}

static bool apply_to(struct parser *parser, struct event *event, struct span letters, bool leads)
{
    struct perf_event_attr *attr = &event->attr;
    size_t precise = attr->precise_ip + count_of(letters, 'p');

    if (precise > 3)
        return parser_fail(parser, "too much precision", letters, "", "write p at most 3 times");
    /* The sampler steps down to what the PMU has, so "the most" is 3. */
    attr->precise_ip = (count_of(letters, 'P') ? 3 : precise) & 3;
    apply_modes(event, letters);
    if (span_find(letters, "GH") < letters.size) {
        attr->exclude_guest = !count_of(letters, 'G');
        attr->exclude_host = !count_of(letters, 'H');
    }
    if (count_of(letters, 'I'))
        attr->exclude_idle = 1;
    if (leads && count_of(letters, 'D'))
        attr->pinned = 1;
    if (leads && count_of(letters, 'e'))
        attr->exclusive = 1;
    return true;
}

bool modifiers_apply(struct parser *parser, size_t first, struct span letters, bool of_group)
{
    struct event_list *list = parser->list;

    for (size_t i = 0; i < letters.size; i++)
        if (letters.at[i] != ':' && !strchr(MODIFIER_LETTERS, letters.at[i]))
            return parser_fail(parser, "unknown modifier", (struct span){letters.at + i, 1}, "",
                               "use u, k, h, p, P, D, G, H, I or e");
    for (size_t i = first; i < list->count && letters.size; i++) {
        bool leads = !of_group || i - first < list->events[first].parts;
        if (!apply_to(parser, &list->events[i], letters, leads))
            return false;
    }
    return true;
}
