#include "config/labels.h"

#include <string.h>

/* As in Prometheus's and Kubernetes's own lists, a value may stand in quotes. */
static struct span unquoted(struct span value)
{
    bool is_quoted =
        value.size > 1 && span_find(value, "\"'") == 0 && value.at[value.size - 1] == value.at[0];

    return is_quoted ? span_first(span_after(value, 1), value.size - 2) : value;
}

bool labels_next(struct span *list, struct label *label)
{
    struct span pair = {};

    while (list->size && !pair.size)
        pair = span_trim(span_cut(list, ",\n"));
    if (!pair.size)
        return false;
    bool has_value = span_find(pair, "=") < pair.size;
    label->key = span_trim(span_cut(&pair, "="));
    label->value = has_value ? unquoted(span_trim(pair)) : (struct span){};
    return true;
}

static bool is_key(struct span key)
{
    for (size_t i = 0; i < key.size; i++)
        if (!is_word(key.at[i]) && key.at[i] != '/')
            return false;
    return key.size > 0;
}

static bool has_key(struct span list, struct span key)
{
    for (struct label label; labels_next(&list, &label);)
        if (label.key.size == key.size && !memcmp(label.key.at, key.at, key.size))
            return true;
    return false;
}

/* "a=1 b=2" and "a=1;b=2" would otherwise be one label. */
static bool hides_another(struct span value)
{
    size_t gap = span_find(value, " \t;");

    return span_find(span_after(value, gap), "=") < value.size - gap;
}

const char *labels_check(struct span list)
{
    size_t count = 0;

    for (struct label label; labels_next(&list, &label);) {
        if (!label.value.at || hides_another(label.value))
            return "is not a list of labels; write KEY=VALUE,KEY=VALUE with no comma in a value";
        if (!is_key(label.key))
            return "has a bad key; use letters, digits and the characters _ - . /";
        if (has_key(list, label.key))
            return "gives one key twice; keep one of them";
        if (++count > LABELS_MOST)
            return "has too many labels; the limit is 32";
    }
    return nullptr;
}
