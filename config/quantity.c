#include "config/quantity.h"

#include <inttypes.h>
#include <stdio.h>

#define BIT(type) (1U << (type))
#define DECIMAL (BIT(TYPE_COUNT) | BIT(TYPE_RATE) | BIT(TYPE_PERIOD))
#define TIMES (BIT(TYPE_PERIOD) | BIT(TYPE_DURATION) | BIT(TYPE_TIME))

/* Within a kind, from the largest down: quantity_format takes the first that divides. */
static const struct unit {
    const char *names;
    uint64_t factor;
    unsigned types;
} units[] = {
    {"G", 1000000000, DECIMAL},
    {"M", 1000000, DECIMAL},
    {"k", 1000, DECIMAL},
    {"kHz", 1000, BIT(TYPE_RATE)},
    {"Hz|/s", 1, BIT(TYPE_RATE)},
    {"T|TB|TiB|Ti", 1ULL << 40, BIT(TYPE_SIZE)},
    {"G|GB|GiB|Gi", 1ULL << 30, BIT(TYPE_SIZE)},
    {"M|MB|MiB|Mi", 1ULL << 20, BIT(TYPE_SIZE)},
    {"K|KB|KiB|Ki", 1ULL << 10, BIT(TYPE_SIZE)},
    {"B|bytes", 1, BIT(TYPE_SIZE)},
    {"d|day|days", 86400000000000, TIMES},
    {"w|week|weeks", 604800000000000, TIMES},
    {"h|hour|hours", 3600000000000, TIMES},
    {"min|minute|minutes", 60000000000, TIMES},
    {"s|sec|second|seconds", 1000000000, TIMES},
    {"m", 60000000000, BIT(TYPE_TIME)},
    {"ms|msec", 1000000, TIMES},
    {"us|usec|\xc2\xb5s|\xce\xbcs", 1000, TIMES},
    {"ns|nsec", 1, TIMES},
};

static const char *const examples[] = {
    [TYPE_COUNT] = "is not a number; write one such as 128 or 2k",
    [TYPE_RATE] = "is not a rate; write one such as 997 or 10k",
    [TYPE_PERIOD] = "is not a period; write one such as 1000, 100k, 2M or 10ms",
    [TYPE_SIZE] = "is not a size; write one such as 512K, 64M or 1G",
    [TYPE_DURATION] = "is not a time; write one such as 100ms, 2s or 1min",
    [TYPE_TIME] = "is not a time with a unit; write one such as 30s, 5min or 7d",
};

static const struct unit *unit_find(enum setting_type type, struct span name)
{
    /* In a period, "1m" could be a million, a minute or a millisecond. */
    if (type == TYPE_PERIOD && name.size == 1 && name.at[0] == 'm')
        return nullptr;
    for (size_t i = 0; i < sizeof units / sizeof *units; i++)
        if (units[i].types & BIT(type) && span_among(name, units[i].names))
            return &units[i];
    return nullptr;
}

const char *quantity_parse(enum setting_type type, struct span text, struct quantity *quantity)
{
    double number;
    uint64_t whole;

    *quantity = (struct quantity){.is_time = type >= TYPE_DURATION};
    span_take(&text, "+");
    struct span rest = text;
    if (span_integer(text, 10, &whole)) {
        number = (double)whole;
        rest.size = 0;
    } else if (!span_take_real(&rest, &number)) {
        return examples[type];
    }
    rest = span_trim(rest);
    if (rest.size && (is_digit(rest.at[0]) || span_find(rest, ",.'_") == 0))
        return "has a separator that could be misread; write digits only, or a unit as in 1.5k";
    const struct unit *unit = unit_find(type, rest);
    if (!unit && (rest.size || (type == TYPE_TIME && number > 0)))
        return examples[type];
    bool scaled = (unit && unit->factor > 1) || span_find(text, "eE") < text.size;
    if (!scaled && span_find(text, ".") < text.size)
        return "has a point that could be misread; write digits only, or a unit as in 1.5k";
    number *= unit ? (double)unit->factor : type == TYPE_DURATION ? 1e6 : 1;
    quantity->value = number < 0x1p63 ? (uint64_t)(number + 0.5) : UINT64_MAX;
    quantity->is_time |= unit && unit->types == TIMES;
    return nullptr;
}

void quantity_format(enum setting_type type, struct quantity quantity, char *text, size_t size)
{
    struct span name = span_of("");

    for (size_t i = 0; i < sizeof units / sizeof *units && quantity.value && !name.size; i++) {
        const struct unit *unit = &units[i];
        bool suits = quantity.is_time ? unit->types == TIMES : unit->types == BIT(TYPE_SIZE);
        if (suits && unit->types & BIT(type) && quantity.value % unit->factor == 0) {
            struct span names = span_of(unit->names);
            name = span_cut(&names, "|");
            quantity.value /= unit->factor;
        }
    }
    (void)snprintf(text, size, "%" PRIu64 "%.*s", quantity.value, SPAN_ALL(name));
}
