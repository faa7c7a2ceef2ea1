#include "config/expression.h"

enum { DEPTH_MAX = 32 };

struct reader {
    struct span rest;
    const struct expression_names *names;
    int depth;
    bool failed;
};

static bool take(struct reader *reader, char symbol)
{
    reader->rest = span_trim(reader->rest);
    if (reader->failed || !reader->rest.size || *reader->rest.at != symbol)
        return false;
    reader->rest = span_after(reader->rest, 1);
    return true;
}

static double read_name(struct reader *reader, bool braced)
{
    struct span rest = reader->rest;
    size_t size = braced ? span_find(rest, "}") : 0;

    while (!braced && size < rest.size && (is_word(rest.at[size]) || rest.at[size] == ':'))
        size++;
    reader->failed |= !span_trim(span_first(rest, size)).size || (braced && size == rest.size);
    if (reader->failed)
        return 0;
    reader->rest = span_after(rest, size + braced);
    return reader->names->value(reader->names->context, span_trim(span_first(rest, size)));
}

static double read_sum(struct reader *reader);

static double read_factor(struct reader *reader)
{
    double value = 0;

    if (++reader->depth > DEPTH_MAX) {
        reader->failed = true;
    } else if (take(reader, '-')) {
        value = -read_factor(reader);
    } else if (take(reader, '(')) {
        value = read_sum(reader);
        reader->failed |= !take(reader, ')');
    } else if (!span_take_real(&reader->rest, &value)) {
        value = read_name(reader, take(reader, '{'));
    }
    reader->depth--;
    return value;
}

static double read_product(struct reader *reader)
{
    double value = read_factor(reader);

    for (;;) {
        if (take(reader, '*'))
            value *= read_factor(reader);
        else if (take(reader, '/'))
            value /= read_factor(reader);
        else
            return value;
    }
}

static double read_sum(struct reader *reader)
{
    double value = read_product(reader);

    for (;;) {
        if (take(reader, '+'))
            value += read_product(reader);
        else if (take(reader, '-'))
            value -= read_product(reader);
        else
            return value;
    }
}

bool expression_evaluate(struct span *text, const struct expression_names *names, double *value)
{
    struct reader reader = {.rest = *text, .names = names};

    *value = read_sum(&reader);
    *text = reader.rest;
    return !reader.failed && !reader.rest.size;
}
