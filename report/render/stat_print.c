/* Puts each count beside its metrics, in whichever layout. */
#include <math.h>
#include <string.h>

#include "config/metric.h"
#include "report/render/stat_formats.h"

enum { METRICS_MAX = 256 };

/* The lines of one thread or of the whole run, or of a region in either. */
struct block {
    const struct stat_sheet *sheet;
    const struct stat_style *style;
    const struct stat_format *format;
    const struct stat_line *lines;
    size_t count;
    double cpu_ns; /* or 0 */
    size_t metric_count;
    struct metric_value metrics[METRICS_MAX];
};

static bool is_clock(const struct stat_line *line)
{
    return line->flags & EVENT_TIME && strstr(line->label, "-clock");
}

static void compute_metrics(struct block *block)
{
    struct metric_count *counts = memory_zeroed(block->count + 1, sizeof *counts);
    size_t count = 0;
    bool has_duration = false;

    for (const struct stat_line *line = block->lines; count < block->count; line++) {
        counts[count++] = (struct metric_count){
            line->label, line->value.runs && !line->missing ? line->value.value : NAN};
        has_duration |= strcmp(line->label, "duration_time") == 0;
        if (is_clock(line) && line->value.runs)
            block->cpu_ns = line->value.value;
    }
    if (!has_duration)
        counts[count++] = (struct metric_count){"duration_time", block->sheet->elapsed.value};
    block->metric_count =
        metrics_compute(block->style->formulas, counts, count, block->metrics, METRICS_MAX);
    /* A metric of the elapsed time has no line to stand beside, so it takes the last. */
    for (size_t i = 0; i < block->metric_count; i++)
        if (block->metrics[i].beside == block->count)
            block->metrics[i].beside--;
    free(counts);
}

/* CPI only says again what IPC does. */
static bool is_wanted(const struct block *block, const struct metric *metric)
{
    return metric->own || !span_is(metric->names, "cpi") ||
           strcasestr(block->style->metrics, "cpi");
}

/* As in perf, a count with no better metric shows its rate for each second of CPU time.
 * A region's first line, its calls, has none. */
static void set_rate(const struct block *block, struct stat_row *row)
{
    static const char *const labels[] = {"/sec", "K/sec", "M/sec", "G/sec"};
    const struct stat_line *line = row->line;
    double ns = line->flags & EVENT_MACHINE ? block->sheet->elapsed.value : block->cpu_ns;
    size_t step = 0;

    if (!line->value.runs || line->flags & EVENT_TIME || ns <= 0 ||
        (line->region && line == block->lines))
        return;
    for (row->metric = row->value / ns * 1e9; row->metric >= 1000 && step + 1 < COUNT_OF(labels);
         step++)
        row->metric /= 1000;
    row->label = labels[step];
}

static struct stat_row row_of(const struct block *block, const struct stat_line *line)
{
    struct stat_row row = {block->sheet,       block->style,  line, .value = line->value.value,
                           .unit = line->unit, .percent = 100};

    if (is_clock(line))
        row.value /= 1e6;
    if (line->flags & EVENT_TIME)
        row.unit = is_clock(line) ? "msec" : "ns";
    row.decimals = is_clock(line) || *line->unit ? 2 : 0;
    if (line->running < line->enabled)
        row.percent = 100 * (double)line->running / (double)line->enabled;
    if (line->value.runs)
        row.runtime = line->enabled ? line->running / line->value.runs : (uint64_t)block->cpu_ns;
    else
        row.percent = 0;
    return row;
}

static void print_line(const struct block *block, size_t index)
{
    struct stat_row row = row_of(block, &block->lines[index]);

    for (size_t i = 0; i < block->metric_count; i++) {
        const struct metric_value *value = &block->metrics[i];
        if (value->beside != index || !is_wanted(block, &value->metric))
            continue;
        char *label = memory_printf("%.*s", SPAN_ALL(value->metric.label));
        row.label = label;
        row.metric = value->value;
        block->format->row(&row);
        row.metric_only = true;
        free(label);
    }
    if (row.metric_only)
        return;
    set_rate(block, &row);
    block->format->row(&row);
}

static void print_blocks(const struct stat_sheet *sheet, const struct stat_style *style,
                         const struct stat_format *format, bool of_regions)
{
    struct block *block = memory_zeroed(1, sizeof *block);

    for (size_t start = 0, end = 0; start < sheet->lines.count; start = end) {
        const struct stat_line *lines = sheet->lines.at;
        while (end < sheet->lines.count && lines[end].thread == lines[start].thread &&
               lines[end].region == lines[start].region && lines[end].hidden == lines[start].hidden)
            end++;
        if (lines[start].hidden || !lines[start].region == of_regions)
            continue;
        if (of_regions && format->region)
            format->region(&lines[start], style);
        *block = (struct block){sheet, style, format, lines + start, .count = end - start};
        compute_metrics(block);
        for (size_t i = 0; i < block->count; i++)
            print_line(block, i);
    }
    free(block);
}

void stat_sheet_print(const struct stat_sheet *sheet, const struct stat_style *style, bool first,
                      bool last)
{
    const struct stat_format *format = style->json        ? &stat_json
                                       : style->separator ? &stat_csv
                                                          : &stat_text;

    if (first && format->begin)
        format->begin(sheet, style);
    print_blocks(sheet, style, format, false);
    if (last && format->end)
        format->end(sheet, style);
    print_blocks(sheet, style, format, true);
    fflush(style->out);
}
