#include "config/span.h"

#include <stdckdint.h>
#include <string.h>

struct span span_of(const char *text)
{
    return (struct span){text, strlen(text)};
}

struct span span_first(struct span span, size_t size)
{
    return (struct span){span.at, size < span.size ? size : span.size};
}

struct span span_after(struct span span, size_t size)
{
    size = size < span.size ? size : span.size;
    return (struct span){span.at + size, span.size - size};
}

/* Returns the size of the blank at one end of the span, or 0. */
static size_t blank_at(struct span span, bool end)
{
    static const char wide[][4] = {"\xc2\xa0", "\xef\xbb\xbf", "\xe2\x80\x8b", "\xe2\x80\xaf"};

    if (!span.size)
        return 0;
    char edge = span.at[end ? span.size - 1 : 0];
    if ((unsigned char)edge < 0x80)
        return is_blank(edge);
    for (size_t i = 0; i < sizeof wide / sizeof *wide; i++) {
        size_t size = strlen(wide[i]);
        if (size <= span.size && !memcmp(span.at + (end ? span.size - size : 0), wide[i], size))
            return size;
    }
    return 0;
}

struct span span_trim(struct span span)
{
    for (size_t size; (size = blank_at(span, false));)
        span = span_after(span, size);
    for (size_t size; (size = blank_at(span, true));)
        span.size -= size;
    return span;
}

size_t span_find(struct span span, const char *characters)
{
    for (size_t i = 0; i < span.size; i++)
        for (const char *c = characters; *c; c++)
            if (span.at[i] == *c)
                return i;
    return span.size;
}

size_t span_word(struct span span)
{
    size_t size = 0;

    while (size < span.size && is_word(span.at[size]))
        size++;
    return size;
}

struct span span_cut(struct span *rest, const char *separators)
{
    struct span head = span_first(*rest, span_find(*rest, separators));

    *rest = span_after(*rest, head.size + 1);
    return head;
}

bool span_same(struct span a, struct span b)
{
    if (a.size != b.size)
        return false;
    for (size_t i = 0; i < a.size; i++)
        if (folded(a.at[i]) != folded(b.at[i]))
            return false;
    return true;
}

bool span_is(struct span span, const char *name)
{
    return span_same(span, span_of(name));
}

bool span_take(struct span *span, const char *prefix)
{
    size_t size = strlen(prefix);

    if (!span_is(span_first(*span, size), prefix))
        return false;
    *span = span_after(*span, size);
    return true;
}

bool span_among(struct span span, const char *names)
{
    for (struct span rest = span_of(names); rest.size;)
        if (span_same(span, span_cut(&rest, "|")))
            return true;
    return false;
}

bool span_copy(char *buffer, size_t size, struct span span)
{
    if (span.size >= size)
        return false;
    memcpy(buffer, span.at, span.size);
    buffer[span.size] = '\0';
    return true;
}

static unsigned digit_value(char c)
{
    if (is_digit(c))
        return (unsigned)(c - '0');
    return folded(c) >= 'a' && folded(c) <= 'f' ? (unsigned)(folded(c) - 'a' + 10) : 16;
}

bool span_integer(struct span span, unsigned base, uint64_t *value)
{
    uint64_t sum = 0;

    if (span_take(&span, "0x"))
        base = 16;
    for (size_t i = 0; i < span.size; i++) {
        unsigned digit = digit_value(span.at[i]);
        if (digit >= base || ckd_mul(&sum, sum, base) || ckd_add(&sum, sum, digit))
            return false;
    }
    *value = sum;
    return span.size > 0;
}

/* Appends the leading digits to the number, and returns how many there were. */
static size_t take_digits(struct span *span, long double *number)
{
    size_t count = 0;

    for (; count < span->size && is_digit(span->at[count]); count++)
        *number = *number * 10 + (span->at[count] - '0');
    *span = span_after(*span, count);
    return count;
}

static long take_exponent(struct span *span)
{
    struct span rest = *span;
    long double size = 0;

    if (!span_take(&rest, "e"))
        return 0;
    bool negative = !span_take(&rest, "+") && span_take(&rest, "-");
    if (!take_digits(&rest, &size) || size > 300)
        return 0;
    *span = rest;
    return (long)(negative ? -size : size);
}

bool span_take_real(struct span *span, double *value)
{
    struct span rest = *span;
    long double number = 0;
    long double power = 1;
    size_t whole = take_digits(&rest, &number);
    size_t fraction = span_take(&rest, ".") ? take_digits(&rest, &number) : 0;

    if (whole + fraction == 0 || whole + fraction > 100)
        return false;
    long exponent = take_exponent(&rest) - (long)fraction;
    for (long i = exponent < 0 ? -exponent : exponent; i > 0; i--)
        power *= 10;
    *value = (double)(exponent < 0 ? number / power : number * power);
    *span = rest;
    return true;
}

bool span_take_range(struct span *list, unsigned *first, unsigned *last)
{
    struct span to = span_trim(span_cut(list, ","));
    struct span from = span_cut(&to, "-");
    uint64_t low;
    uint64_t high;

    if (!span_integer(from, 10, &low) || !span_integer(to.size ? to : from, 10, &high) ||
        low > high || high > UINT16_MAX)
        return false;
    *first = (unsigned)low;
    *last = (unsigned)high;
    return true;
}
