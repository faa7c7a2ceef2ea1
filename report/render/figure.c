#include "report/render/figure.h"

#include <inttypes.h>

struct figure figure_number(uint64_t number)
{
    char digits[sizeof "18446744073709551615"];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, number);
    struct figure figure = {""};
    char *end = figure.text;

    for (int i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *end++ = ',';
        *end++ = digits[i];
    }
    return figure;
}

struct figure figure_time(uint64_t ns)
{
    struct figure figure;
    double ms = (double)ns / 1e6;

    if (ms >= 1000)
        snprintf(figure.text, sizeof figure.text, "%.3f s", ms / 1000);
    else
        snprintf(figure.text, sizeof figure.text, "%.*f ms", ms >= 1 || !ns ? 1 : 3, ms);
    return figure;
}

struct figure figure_duration(uint64_t ns)
{
    struct figure figure;
    uint64_t seconds = ns / 1000000000;

    if (seconds < 60)
        snprintf(figure.text, sizeof figure.text, "%.1f s", (double)ns / 1e9);
    else
        snprintf(figure.text, sizeof figure.text, "%" PRIu64 ":%02" PRIu64 ":%02" PRIu64,
                 seconds / 3600, seconds / 60 % 60, seconds % 60);
    return figure;
}

struct figure figure_short(double number)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P"};
    struct figure figure;
    size_t step = 0;

    for (; number >= 999.5 && step + 1 < COUNT_OF(prefixes); step++)
        number /= 1000;
    snprintf(figure.text, sizeof figure.text, "%.*f%s",
             number >= 99.95 || number == 0 ? 0
             : number >= 9.995 || !step     ? 1
                                            : 2,
             number, prefixes[step]);
    return figure;
}

struct figure figure_weight(const struct sampled_event *event, uint64_t weight)
{
    return event->flags & EVENT_TIME ? figure_time(weight) : figure_number(weight);
}

struct figure figure_count(const struct counter *counter, const struct count *count)
{
    struct figure figure = {"not counted"};

    if (!count->counted)
        return figure;
    if (counter->flags & EVENT_TIME)
        return figure_time(count->value);
    if (counter->scale == 1 && !*counter->unit)
        return figure_number(count->value);
    snprintf(figure.text, sizeof figure.text, "%.2f%s%.16s", (double)count->value * counter->scale,
             *counter->unit ? " " : "", counter->unit);
    return figure;
}

struct figure figure_metric(const struct metric_value *value)
{
    struct figure figure;

    snprintf(figure.text, sizeof figure.text, "%.2f%s", value->value,
             span_find(value->metric.label, "%") ? "" : "%");
    return figure;
}

const char *figure_ink(bool colour, enum ink ink)
{
    static const char *const codes[] = {
        [INK_PLAIN] = "\033[m", [INK_BOLD] = "\033[1m",  [INK_FAINT] = "\033[2m",
        [INK_HOT] = "\033[31m", [INK_WARM] = "\033[32m", [INK_WARNING] = "\033[33m",
    };

    return colour ? codes[ink] : "";
}

void figure_put_share(FILE *out, bool colour, int width, double percent)
{
    enum ink ink = figure_share_ink(percent);

    fprintf(out, "%s%*.2f%%%s", figure_ink(colour, ink), width ? width - 1 : 0, percent,
            figure_ink(colour, INK_PLAIN));
}
