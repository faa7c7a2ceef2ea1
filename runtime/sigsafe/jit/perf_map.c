/* A perf map has a line for each piece of code: its start and size in hexadecimal, and its name. */
#include <string.h>

#include "runtime/sigsafe/jit/code_reader.h"

static bool is_blank(char letter)
{
    return letter == ' ' || letter == '\t' || letter == '\r';
}

static int digit_of(char letter)
{
    if (letter >= '0' && letter <= '9')
        return letter - '0';
    letter |= 'a' - 'A';
    return letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : -1;
}

static const char *skip_blanks(const char *at, const char *end)
{
    while (at < end && is_blank(*at))
        at++;
    return at;
}

/* Returns what follows the number and its blanks, or end if there is no such number. */
static const char *take_hex(const char *at, const char *end, uint64_t *number)
{
    if (end - at > 2 && at[0] == '0' && (at[1] == 'x' || at[1] == 'X'))
        at += 2;
    for (; at < end && digit_of(*at) >= 0 && !(*number >> 60); at++)
        *number = *number << 4 | (uint64_t)digit_of(*at);
    return at < end && is_blank(*at) ? skip_blanks(at, end) : end;
}

static void take_line(struct code_reader *reader, const char *at, const char *end)
{
    struct format_code code = {};
    at = take_hex(take_hex(skip_blanks(at, end), end, &code.start), end, &code.size);
    const char *nul = memchr(at, '\0', (size_t)(end - at));
    end = at + MIN((nul ? nul : end) - at, CODE_NAME_MAX);
    while (end > at && is_blank(end[-1]))
        end--;
    if (at < end && code.size)
        reader->take(reader->context, &code, at, (size_t)(end - at));
}

size_t perf_map_read(struct code_reader *reader, const char *bytes, size_t size, bool is_last)
{
    const char *at = bytes, *end = bytes + size;
    while (at < end) {
        const char *newline = memchr(at, '\n', (size_t)(end - at));
        size_t length = (size_t)((newline ? newline : end) - at);
        if (!newline && !is_last && !reader->skip && length < CODE_READER_AHEAD)
            break;
        if (!reader->skip)
            take_line(reader, at, at + MIN(length, CODE_READER_AHEAD));
        reader->skip = !newline;
        at = newline ? newline + 1 : end;
    }
    return (size_t)(at - bytes);
}
