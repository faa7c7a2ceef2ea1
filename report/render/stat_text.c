/* stat's layout for people. As in perf, the locale decides how digits are grouped. */
#include <string.h>

#include "report/render/stat_formats.h"
#include "report/util/text.h"

enum { THREAD_COLUMNS = 24, VALUE_COLUMNS = 18, UNIT_COLUMNS = 4, LABEL_COLUMNS = 32 };
enum { METRIC_COLUMNS = 24 };

static void begin(const struct stat_sheet *sheet, const struct stat_style *style)
{
    if (sheet->intervals) {
        fprintf(style->out, "#%15s %*s%*s unit events\n", "time",
                sheet->per_thread * THREAD_COLUMNS, sheet->per_thread ? "comm-tid" : "",
                VALUE_COLUMNS, "counts");
        return;
    }
    fputs("\n Performance counter stats for '", style->out);
    text_put(style->out, style->title);
    if (sheet->elapsed.runs > 1)
        fprintf(style->out, "' (%zu runs):\n\n", sheet->elapsed.runs);
    else
        fputs("':\n\n", style->out);
}

static int at_least_0(int columns)
{
    return columns > 0 ? columns : 0;
}

/* Returns the blanks that would fill the label's column. */
static int put_count(const struct stat_row *row)
{
    FILE *out = row->style->out;
    const struct stat_line *line = row->line;
    int indent = line->is_part ? 2 : 0;

    if (row->metric_only)
        return VALUE_COLUMNS + UNIT_COLUMNS + LABEL_COLUMNS + 2;
    if (line->value.runs)
        fprintf(out, "%'*.*f ", VALUE_COLUMNS, row->decimals, row->value);
    else
        fprintf(out, "%*s ", VALUE_COLUMNS, "<not counted>");
    text_put(out, row->unit);
    fprintf(out, "%*s ", at_least_0(UNIT_COLUMNS - text_width(row->unit)) + indent, "");
    text_put(out, line->label);
    return at_least_0(LABEL_COLUMNS - indent - text_width(line->label) -
                      at_least_0(text_width(row->unit) - UNIT_COLUMNS));
}

static void put_remarks(const struct stat_row *row, int blanks)
{
    FILE *out = row->style->out;
    const struct stat_line *line = row->line;
    bool repeated = line->value.runs > 1;
    bool scaled = line->value.runs && row->percent < 99.995;
    bool machine = line->flags & EVENT_MACHINE;

    if (row->metric_only || !(repeated || scaled || machine))
        return;
    fprintf(out, "%*s", blanks, "");
    if (repeated)
        fprintf(out, "  ( +-%6.2f%% )", mean_spread(&line->value));
    if (scaled)
        fprintf(out, "  (%.2f%%)", row->percent);
    if (machine)
        fputs("  (machine-wide)", out);
}

static void put_row(const struct stat_row *row)
{
    FILE *out = row->style->out;

    if (row->sheet->intervals)
        fprintf(out, "%16.9f ", (double)row->sheet->clock / 1e9);
    if (row->line->thread) {
        fprintf(out, "%*s", at_least_0(THREAD_COLUMNS - text_width(row->line->thread)), "");
        text_put(out, row->line->thread);
    }
    int blanks = put_count(row);
    if (row->label) {
        bool share = row->label[0] == '%';
        fprintf(out, "%*s # %8.*f%s", blanks, "", share ? 2 : 3, row->metric, share ? "" : " ");
        text_put(out, row->label);
        blanks = at_least_0(METRIC_COLUMNS + share - text_width(row->label));
    } else {
        blanks += METRIC_COLUMNS + (int)strlen(" # 12345678 ");
    }
    put_remarks(row, blanks);
    fputc('\n', out);
}

static bool same_lack(const struct stat_line *a, const struct stat_line *b)
{
    return a->reason == b->reason && !a->value.runs == !b->value.runs && a->missing == b->missing;
}

/* One line for each reason, with every event that it holds for. */
static void put_reasons(const struct stat_sheet *sheet, FILE *out)
{
    VEC(const struct stat_line *) kinds = {};

    VEC_EACH (line, &sheet->lines) {
        bool known = !line->reason || line->is_part;
        VEC_EACH (kind, &kinds)
            known |= same_lack(*kind, line);
        if (!known)
            VEC_PUSH(&kinds, line);
    }
    VEC_EACH (kind, &kinds) {
        struct map named = {};
        VEC_EACH (line, &sheet->lines) {
            uint32_t fresh = named.count;
            if (line->is_part || !same_lack(*kind, line) ||
                map_intern(&named, (uintptr_t)line->label, fresh) != fresh)
                continue;
            fputs(fresh ? ", " : "", out);
            text_put(out, line->label);
        }
        map_free(&named);
        if ((*kind)->value.runs)
            fprintf(out, ": not counted in %u thread%s: %s\n", (*kind)->missing,
                    text_plural((*kind)->missing, "s"), (*kind)->reason);
        else
            fprintf(out, ": not counted: %s\n", (*kind)->reason);
    }
    free(kinds.at);
}

static void end(const struct stat_sheet *sheet, const struct stat_style *style)
{
    FILE *out = style->out;
    double spread = mean_spread(&sheet->elapsed);
    double seconds = sheet->elapsed.value / 1e9;

    if (!sheet->intervals && sheet->elapsed.runs > 1)
        fprintf(out, "\n%18.6f +- %.6f seconds time elapsed  ( +-%6.2f%% )\n\n", seconds,
                seconds * spread / 100, spread);
    else if (!sheet->intervals)
        fprintf(out, "\n%18.9f seconds time elapsed\n\n", seconds);
    if (!sheet->intervals && sheet->user.runs)
        fprintf(out, "%18.9f seconds user\n%18.9f seconds sys\n\n", sheet->user.value / 1e9,
                sheet->system.value / 1e9);
    put_reasons(sheet, out);
    if (sheet->regions_left_out)
        fprintf(out, "%zu regions; --per-region shows them\n", sheet->regions_left_out);
}

static void put_region(const struct stat_line *first, const struct stat_style *style)
{
    fputs("\n Region '", style->out);
    text_put(style->out, first->region);
    fputs("':\n", style->out);
}

const struct stat_format stat_text = {begin, put_row, end, put_region};
