#include "report/util/text.h"

#include <limits.h>
#include <locale.h>
#include <stdarg.h>
#include <string.h>
#include <wchar.h>

#include "report/util/memory.h"

enum { ESCAPE_SIZE = sizeof "\\xNN" - 1, LAST_CODE_POINT = 0x10ffff, DOTS = 3 };

struct character {
    size_t size;
    int width; /* negative for a control character */
    bool valid;
};

static bool reorders_text(wchar_t code)
{
    return (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

static struct character wide_character(const char *bytes)
{
    static locale_t utf8;

    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);

    struct character found = {1, -1, false};
    locale_t before = uselocale(utf8);
    wchar_t code;
    size_t size = mbrtowc(&code, bytes, strnlen(bytes, 4), &(mbstate_t){});
    if (size > 1 && size <= 4 && code <= LAST_CODE_POINT)
        found = (struct character){size, reorders_text(code) ? -1 : wcwidth(code), true};
    uselocale(before);
    return found;
}

static inline struct character next_character(const char *bytes)
{
    unsigned char first = (unsigned char)*bytes;

    if (first < 0x80)
        return (struct character){1, first >= ' ' && first != 0x7f ? 1 : -1, true};
    return wide_character(bytes);
}

/* With also nullptr, only invalid bytes are escaped. */
static char *escape(const char *bytes, const char *also, bool ascii)
{
    char *copy = memory_resize(nullptr, strlen(bytes) + 1, ESCAPE_SIZE);
    char *end = copy;

    while (*bytes) {
        struct character next = next_character(bytes);
        bool stays = also ? next.width >= 0 && !(*also && strchr(also, *bytes)) : next.valid;
        for (size_t i = 0; i < next.size; i++, bytes++) {
            if (stays && !(ascii && next.size > 1))
                *end++ = *bytes;
            else
                end += snprintf(end, ESCAPE_SIZE + 1, "\\x%02x", (unsigned char)*bytes);
        }
    }
    *end = '\0';
    return copy;
}

char *text_valid(const char *bytes)
{
    return escape(bytes, nullptr, false);
}

char *text_plain(const char *bytes, const char *also)
{
    return escape(bytes, also, false);
}

char *text_ascii(const char *bytes)
{
    return escape(bytes, "", true);
}

/* Returns how many bytes of plain text fit in limit columns, and sets the columns they take. */
static size_t fit(const char *plain, int limit, int *width)
{
    size_t size = 0;

    for (*width = 0; plain[size];) {
        struct character next = next_character(plain + size);
        if (next.width > limit - *width)
            break;
        *width += next.width;
        size += next.size;
    }
    return size;
}

int text_width(const char *bytes)
{
    char *plain = text_plain(bytes, "");
    int width;

    fit(plain, INT_MAX, &width);
    free(plain);
    return width;
}

static char *cut_to(const char *bytes, int limit, int *width)
{
    char *plain = text_plain(bytes, "");
    int dots = limit < DOTS ? (limit > 0 ? limit : 0) : DOTS;

    /* An escaped copy has room for four times the text, and so for the dots. */
    if (plain[fit(plain, limit, width)]) {
        char *end = plain + fit(plain, limit - dots, width);
        *(char *)mempcpy(end, "...", (size_t)dots) = '\0';
        *width += dots;
    }
    return plain;
}

char *text_within(const char *bytes, int limit)
{
    return cut_to(bytes, limit, &(int){});
}

int text_put_within(FILE *out, const char *bytes, int limit)
{
    int width;
    char *text = cut_to(bytes, limit, &width);

    fputs(text, out);
    free(text);
    return width;
}

void text_put(FILE *out, const char *bytes)
{
    text_put_within(out, bytes, INT_MAX);
}

void text_put_column(FILE *out, const char *bytes, int width)
{
    int taken = text_put_within(out, bytes, width);

    fprintf(out, "%*s", taken < width ? width - taken : 0, "");
}

void text_put_right(FILE *out, const char *bytes, int width)
{
    fprintf(out, "%*s", width - text_width(bytes), "");
    text_put(out, bytes);
}

void text_put_number(FILE *out, uint64_t number, int width, char fill)
{
    char digits[sizeof "18446744073709551615"], *end = digits + sizeof digits, *start = end;

    do
        *--start = (char)('0' + number % 10);
    while (number /= 10);
    while (end - start < width && start > digits)
        *--start = fill;
    fwrite(start, 1, (size_t)(end - start), out);
}

void text_warn(const char *format, ...)
{
    char message[2 * PATH_MAX];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    char *plain = text_plain(message, "");
    fprintf(stderr, "pmushim: %s\n", plain);
    free(plain);
}
