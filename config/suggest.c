#include "config/suggest.h"

#include <stdio.h>

static unsigned least(unsigned a, unsigned b)
{
    return a < b ? a : b;
}

/* Counts the insertions, deletions, changes and swaps that turn a into b. */
static size_t edit_distance(struct span a, struct span b)
{
    uint8_t rows[3][SUGGEST_MAX + 1] = {{0}};

    for (size_t i = 0; i <= a.size; i++) {
        uint8_t *row = rows[i % 3];
        const uint8_t *above = rows[(i + 2) % 3];
        for (size_t j = 0; j <= b.size; j++) {
            if (!i || !j) {
                row[j] = (uint8_t)(i + j);
                continue;
            }
            unsigned changed = folded(a.at[i - 1]) != folded(b.at[j - 1]);
            unsigned cost = least(above[j - 1] + changed, least(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && folded(a.at[i - 1]) == folded(b.at[j - 2]) &&
                folded(a.at[i - 2]) == folded(b.at[j - 1]))
                cost = least(cost, rows[(i + 1) % 3][j - 2] + 1U);
            row[j] = (uint8_t)cost;
        }
    }
    return rows[a.size % 3][b.size];
}

void suggestion_offer(struct suggestion *suggestion, struct span known)
{
    struct span typed = suggestion->typed;

    if (typed.size > SUGGEST_MAX || known.size > SUGGEST_MAX)
        return;
    size_t shorter = typed.size < known.size ? typed.size : known.size;
    bool abbreviated =
        shorter >= 3 && span_same(span_first(typed, shorter), span_first(known, shorter));
    size_t distance = edit_distance(typed, known);
    if (!abbreviated && distance > (typed.size < 6 ? 1U : typed.size < 16 ? 2U : 3U))
        return;
    if (suggestion->phrase[0] && distance >= suggestion->distance)
        return;
    suggestion->distance = distance;
    (void)snprintf(suggestion->phrase, sizeof suggestion->phrase, " (did you mean \"%.*s\"?)",
                   SPAN_ALL(known));
}

void suggestion_offer_each(struct suggestion *suggestion, const char *names)
{
    for (struct span rest = span_of(names); rest.size;)
        suggestion_offer(suggestion, span_cut(&rest, "|"));
}
