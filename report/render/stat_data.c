/* stat's layouts for programs, with perf's fields in perf's order. */
#include <inttypes.h>
#include <jansson.h>
#include <string.h>

#include "report/render/stat_formats.h"
#include "report/util/text.h"

static void put_field(const struct stat_style *style, const char *text, bool last)
{
    char *plain = text_plain(text, "");
    bool quoted = strstr(plain, style->separator) || strchr(plain, '"');

    fputs(quoted ? "\"" : "", style->out);
    for (const char *c = plain; *c; c++)
        fprintf(style->out, "%s%c", *c == '"' ? "\"" : "", *c);
    fprintf(style->out, "%s%s", quoted ? "\"" : "", last ? "\n" : style->separator);
    free(plain);
}

static void put_csv_count(const struct stat_row *row)
{
    const struct stat_style *style = row->style;
    const char *gap = style->separator;

    if (row->line->value.runs)
        fprintf(style->out, "%.*f%s", row->decimals, row->value, gap);
    else
        put_field(style, "<not counted>", false);
    put_field(style, row->unit, false);
    put_field(style, row->line->label, false);
    if (row->sheet->elapsed.runs > 1)
        fprintf(style->out, "%.2f%%%s", mean_spread(&row->line->value), gap);
    fprintf(style->out, "%" PRIu64 "%s%.2f%s", row->runtime, gap, row->percent, gap);
}

static void put_csv(const struct stat_row *row)
{
    const struct stat_style *style = row->style;

    if (row->sheet->intervals)
        fprintf(style->out, "%.9f%s", (double)row->sheet->clock / 1e9, style->separator);
    if (row->line->thread)
        put_field(style, row->line->thread, false);
    if (row->sheet->most_regions)
        put_field(style, row->line->region ? row->line->region : "", false);
    for (int i = row->sheet->elapsed.runs > 1 ? 6 : 5; row->metric_only && i > 0; i--)
        fputs(style->separator, style->out);
    if (!row->metric_only)
        put_csv_count(row);
    if (row->label)
        fprintf(style->out, "%.3f", row->metric);
    fputs(style->separator, style->out);
    put_field(style,
              row->label              ? row->label
              : row->line->value.runs ? ""
                                      : row->line->reason,
              true);
}

static void set_text(json_t *object, const char *key, const char *text)
{
    char *valid = text_valid(text);

    json_object_set_new(object, key, json_string(valid));
    free(valid);
}

static void set_count(json_t *object, const struct stat_row *row)
{
    const struct stat_line *line = row->line;
    char *value = memory_printf("%f", row->value);

    set_text(object, "counter-value", line->value.runs ? value : "<not counted>");
    set_text(object, "unit", row->unit);
    set_text(object, "event", line->label);
    if (row->sheet->elapsed.runs > 1)
        json_object_set_new(object, "variance", json_real(mean_spread(&line->value)));
    json_object_set_new(object, "event-runtime", json_integer((json_int_t)row->runtime));
    json_object_set_new(object, "pcnt-running", json_real(row->percent));
    if (line->reason)
        set_text(object, "reason", line->reason);
    if (line->missing && line->value.runs)
        json_object_set_new(object, "missing-threads", json_integer(line->missing));
    if (line->flags & EVENT_MACHINE)
        json_object_set_new(object, "machine-wide", json_true());
    free(value);
}

static void put_json(const struct stat_row *row)
{
    json_t *object = json_object();

    if (row->sheet->intervals)
        json_object_set_new(object, "interval", json_real((double)row->sheet->clock / 1e9));
    if (row->line->thread)
        set_text(object, "thread", row->line->thread);
    if (row->line->region)
        set_text(object, "region", row->line->region);
    if (!row->metric_only)
        set_count(object, row);
    if (row->label) {
        json_object_set_new(object, "metric-value", json_real(row->metric));
        set_text(object, "metric-unit", row->label);
    }
    json_dumpf(object, row->style->out, JSON_REAL_PRECISION(14));
    fputc('\n', row->style->out);
    json_decref(object);
}

const struct stat_format stat_csv = {.row = put_csv};
const struct stat_format stat_json = {.row = put_json};
