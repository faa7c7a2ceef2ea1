#include "report/cmd/when.h"

#include <string.h>
#include <time.h>

#include "config/quantity.h"
#include "include/units.h"
#include "report/cmd/command.h"
#include "report/util/memory.h"
#include "report/util/text.h"

enum { EARLIEST = 1000000000 };

static time_t parse_date(const char *text, time_t now)
{
    static const char *const forms[] = {"%Y-%m-%dT%T%z",
                                        "%Y-%m-%d %T %z",
                                        "%Y-%m-%dT%T",
                                        "%Y-%m-%d %T",
                                        "%Y-%m-%dT%R",
                                        "%Y-%m-%d %R",
                                        "%Y-%m-%d",
                                        "%T",
                                        "%R",
                                        "@%s",
                                        "%s"};

    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        struct tm parts;
        localtime_r(&now, &parts);
        parts.tm_hour = parts.tm_min = parts.tm_sec = 0;
        parts.tm_isdst = -1;
        const char *end = strptime(text, forms[i], &parts);
        if (!end || *end)
            continue;
        long offset = parts.tm_gmtoff;
        return strstr(forms[i], "%z") ? timegm(&parts) - offset : mktime(&parts);
    }
    return 0;
}

static time_t parse_age(struct span text, time_t now)
{
    struct quantity age;

    span_take(&text, "-");
    if (text.size > 3 && span_is(span_after(text, text.size - 3), "ago"))
        text = span_trim(span_first(text, text.size - 3));
    return quantity_parse(TYPE_TIME, text, &age) ? 0 : now - (time_t)(age.value / NS_PER_SECOND);
}

int when_parse(const char *flag, const char *text, uint64_t *seconds)
{
    time_t now = time(nullptr);
    time_t when = strcmp(text, "now") == 0 ? now : parse_date(text, now);

    if (!when)
        when = parse_age(span_trim(span_of(text)), now);
    if (when >= EARLIEST) {
        *seconds = (uint64_t)when;
        return STATUS_OK;
    }
    text_warn("%s: \"%s\" is not a time; write an age such as 10min, a time such as 14:30 or "
              "\"2030-01-31 14:30\", or a number from `pmushim windows`",
              flag, text);
    return STATUS_USAGE;
}
