/* Pieces of text that are not copied. Nothing here depends on the locale or allocates. */
#ifndef PMUSHIM_CONFIG_SPAN_H
#define PMUSHIM_CONFIG_SPAN_H

#include <stddef.h>
#include <stdint.h>

struct span {
    const char *at;
    size_t size;
};

/* The arguments for "%.*s": all of a span, or as much as a message has room for. */
#define SPAN_ALL(span) (int)(span).size, (span).at
#define SPAN_SHOWN(span) (int)((span).size < 120 ? (span).size : 120), (span).at

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_blank(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

/* The form in which names are compared: lower case, with "-" for "_". */
static inline char folded(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c == '_' ? '-' : c);
}

static inline bool is_word(char c)
{
    return is_digit(c) || (folded(c) >= 'a' && folded(c) <= 'z') || folded(c) == '-' || c == '.';
}

struct span span_of(const char *text);
struct span span_first(struct span span, size_t size);
struct span span_after(struct span span, size_t size);

/* Drops blanks, no-break spaces and byte-order marks from both ends. */
struct span span_trim(struct span span);

/* Each returns an index, or the span's size: of any of the characters; of the first non-word. */
size_t span_find(struct span span, const char *characters);
size_t span_word(struct span span);

/* Returns what precedes the first separator, and leaves in rest what follows it. */
struct span span_cut(struct span *rest, const char *separators);

/* These compare folded. span_take also removes the prefix. */
bool span_same(struct span a, struct span b);
bool span_is(struct span span, const char *name);
bool span_take(struct span *span, const char *prefix);

/* Is the span one of "a|b|c"? */
bool span_among(struct span span, const char *names);

/* Copies with a NUL. If that does not fit, writes nothing and returns false. */
bool span_copy(char *buffer, size_t size, struct span span);

/* Reads the whole span in base 10 or 16; "0x" always means 16. False on overflow too. */
bool span_integer(struct span span, unsigned base, uint64_t *value);

/* Removes a number such as 2, 0.5 or 6.1e-5 from the start. */
bool span_take_real(struct span *span, double *value);

/* Removes the next range from a list such as "0,4-7". */
bool span_take_range(struct span *list, unsigned *first, unsigned *last);

#endif
