#include "report/model/filter.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { PATTERN_MAX = 4096 };

/* C++ names hold commas and brackets, so a name is first looked for as it stands. */
static bool is_listed(const char *list, const char *name)
{
    size_t length = strlen(name);

    for (const char *at = length ? strstr(list, name) : nullptr; at; at = strstr(at + 1, name))
        if ((at == list || at[-1] == ',') && (!at[length] || at[length] == ','))
            return true;
    return false;
}

bool filter_matches(const char *list, const char *name)
{
    char pattern[PATTERN_MAX];

    if (!list || is_listed(list, name))
        return true;
    while (*list) {
        list += strspn(list, ", ");
        size_t length = strcspn(list, ",");
        snprintf(pattern, sizeof pattern, "%.*s", (int)length, list);
        if (length &&
            (strpbrk(pattern, "*?") ? fnmatch(pattern, name, 0) : strcmp(pattern, name)) == 0)
            return true;
        list += length;
    }
    return false;
}

bool filter_matches_number(const char *list, uint32_t number)
{
    char text[sizeof "4294967295"];

    if (!list)
        return true;
    snprintf(text, sizeof text, "%" PRIu32, number);
    return filter_matches(list, text);
}
