#include "config/run_name.h"

#include "config/span.h"

enum { COMMAND_MAX = 32, DAY = 86400 };

static char *put_digits(char *at, uint64_t value, unsigned base, int width)
{
    for (int i = width - 1; i >= 0; i--, value /= base)
        at[i] = "0123456789abcdef"[value % base];
    return at + width;
}

/* Returns YYYYMMDD. gmtime would take libc's time zone lock, and may read files. */
static uint64_t calendar_date(uint64_t days)
{
    static const uint8_t lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};

    for (uint64_t year = 1970;; year++) {
        unsigned leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
        for (uint64_t month = 0; days < 365 + leap; month++) {
            unsigned length = lengths[month] + (month == 1 ? leap : 0);
            if (days < length)
                return year * 10000 + (month + 1) * 100 + days + 1;
            days -= length;
        }
        days -= 365 + leap;
    }
}

void run_name_make(char *name, size_t size, uint64_t realtime_ns, const char *command,
                   uint32_t random)
{
    char whole[COMMAND_MAX + 32];
    uint64_t seconds = realtime_ns / 1000000000;
    uint64_t clock = seconds % DAY;
    char *at = put_digits(whole, calendar_date(seconds / DAY), 10, 8);

    *at++ = '-';
    at = put_digits(at, clock / 3600 * 10000 + clock / 60 % 60 * 100 + clock % 60, 10, 6);
    *at++ = '-';
    char *start = at;
    for (; *command; command++) {
        if (*command == '/')
            at = start;
        else if ((is_word(*command) || *command == '+') && at - start < COMMAND_MAX)
            *at++ = *command;
    }
    if (at > start)
        *at++ = '-';
    at = put_digits(at, random, 16, 8);
    if (size)
        span_copy(name, size, span_first((struct span){whole, (size_t)(at - whole)}, size - 1));
}
