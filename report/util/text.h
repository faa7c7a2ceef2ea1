/* Keeps the names that a host chose from acting as anything but text. A byte that cannot stand as
 * it is becomes \xNN. */
#ifndef PMUSHIM_REPORT_UTIL_TEXT_H
#define PMUSHIM_REPORT_UTIL_TEXT_H

#include <stdint.h>
#include <stdio.h>

/* Each returns a copy for free(). */
char *text_valid(const char *bytes); /* valid UTF-8; control characters stay */
/* Valid UTF-8 with no control character, and none of the ASCII characters in also. */
char *text_plain(const char *bytes, const char *also);
char *text_ascii(const char *bytes); /* only ASCII, for a terminal that shows nothing else */
/* text_plain(bytes, "") in at most limit columns, ending in "..." if cut. */
char *text_within(const char *bytes, int limit);

/* Writes text_plain(bytes, ""). */
void text_put(FILE *out, const char *bytes);
/* Writes text_within(bytes, limit). Returns the columns taken. */
int text_put_within(FILE *out, const char *bytes, int limit);
/* The same, filled with spaces to exactly width columns. */
void text_put_column(FILE *out, const char *bytes, int width);
/* Writes all of it, after the spaces that make it end at width columns. */
void text_put_right(FILE *out, const char *bytes, int width);
int text_width(const char *bytes);
/* As "%*llu" or "%0*llu" does for a width of up to 20, in a quarter of the time. */
void text_put_number(FILE *out, uint64_t number, int width, char fill);

/* Writes "pmushim: ", the message as plain text and a newline to stderr. */
[[gnu::format(printf, 1, 2)]] void text_warn(const char *format, ...);

/* For "%zu thread%s". */
static inline const char *text_plural(size_t count, const char *ending)
{
    return count == 1 ? "" : ending;
}

#endif
