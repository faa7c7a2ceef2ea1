#include <limits.h>
#include <math.h>

#include "report/render/diff.h"
#include "report/render/text_parts.h"

enum { VALUE_WIDTH = 15, PERCENT_WIDTH = 9, MODULE_WIDTH = 20, LEAST_NAME_WIDTH = 24 };

/* How one kind of value is written. */
struct unit {
    const struct counter *counter; /* or nullptr for a sampled event */
    bool time;
};

static struct figure amount(struct unit unit, double value)
{
    struct count count = {.counted = true, .value = (uint64_t)fmin(fabs(value), 0x1p63)};

    return unit.counter ? figure_count(unit.counter, &count) : diff_amount(unit.time, count.value);
}

static void put_cell(const struct page *page, const char *sign, struct figure figure)
{
    int width = text_width(sign) + text_width(figure.text);

    fprintf(page->out, " %*s%s", width < VALUE_WIDTH ? VALUE_WIDTH - width - 1 : 0, "", sign);
    text_put(page->out, figure.text);
}

static void put_heading(const struct page *page, const char *last)
{
    page_line(page, INK_BOLD, "%*s%*s%*s%*s%*s    %s", VALUE_WIDTH, "Before", VALUE_WIDTH, "After",
              VALUE_WIDTH, "Change", PERCENT_WIDTH, "", VALUE_WIDTH, "Noise", last);
}

static void put_change(const struct page *page, struct unit unit, const struct change *change)
{
    double difference = change_difference(change);
    bool real = change_is_real(change);

    put_cell(page, "", amount(unit, (double)change->value[BEFORE]));
    put_cell(page, "", amount(unit, (double)change->value[AFTER]));
    page_ink(page, !real ? INK_FAINT : difference > 0 ? INK_HOT : INK_WARM);
    put_cell(page, difference > 0 ? "+" : difference < 0 ? "-" : "", amount(unit, difference));
    fprintf(page->out, "%*s", PERCENT_WIDTH, diff_percent(change).text);
    page_ink(page, INK_PLAIN);
    put_cell(page, "", amount(unit, change->noise));
    fputs(real ? "    " : " ~  ", page->out);
}

static void put_counter(const struct page *page, const struct compared_counter *pair)
{
    char label[COUNT_LABEL_SIZE];

    count_label(pair->counter, &pair->count[AFTER], label);
    if (!pair->problem) {
        put_change(page, (struct unit){pair->counter, false}, &pair->change);
        page_line(page, INK_PLAIN, "%s", label);
    } else if (pair->count[BEFORE].counted || pair->count[AFTER].counted ||
               !(pair->counter->flags & EVENT_DEFAULT)) {
        for (enum side side = BEFORE; side < SIDES; side++)
            put_cell(page, "", figure_count(pair->counter, &pair->count[side]));
        page_line(page, INK_PLAIN, "%*s    %s: %s", 2 * VALUE_WIDTH + PERCENT_WIDTH, "", label,
                  pair->problem);
    }
}

static void put_function(const struct page *page, const struct compared_function *function)
{
    int taken = 4 * VALUE_WIDTH + PERCENT_WIDTH + 4 + MODULE_WIDTH + 1;
    int room = page->options->width ? page->options->width - taken : INT_MAX;

    text_put_column(page->out, function->module->name, MODULE_WIDTH);
    fputc(' ', page->out);
    text_put_within(page->out, function->name, room > LEAST_NAME_WIDTH ? room : LEAST_NAME_WIDTH);
    fputc('\n', page->out);
}

static void put_event(const struct page *page, const struct comparison *comparison, size_t index)
{
    const struct compared_event *event = &comparison->events.at[index];
    struct unit unit = {nullptr, event->of[AFTER]->flags & EVENT_TIME};
    bool total = page->options->columns == COLUMNS_CHILDREN;
    struct diff_rows rows = diff_rows_of(comparison, index, total);
    size_t limit = page->options->limit, shown = limit && limit < rows.count ? limit : rows.count;
    size_t real = 0;

    fputc('\n', page->out);
    page_line(page, INK_BOLD, "%s, %s (%s and %s samples)", event->of[AFTER]->name,
              total ? "total" : "self", figure_number(event->of[BEFORE]->samples).text,
              figure_number(event->of[AFTER]->samples).text);
    put_heading(page, "Module               Function");
    put_change(page, unit, &event->whole);
    page_line(page, INK_PLAIN, "%*s [all]", MODULE_WIDTH, "");
    for (size_t i = 0; i < shown; i++) {
        put_change(page, unit, &rows.at[i].change);
        put_function(page, &comparison->functions.at[rows.at[i].function]);
    }
    for (size_t i = shown; i < rows.count; i++)
        real += change_is_real(&rows.at[i].change);
    if (shown < rows.count)
        page_line(page, INK_FAINT, "%s more, %s of them beyond noise; --limit 0 shows all",
                  figure_number(rows.count - shown).text, figure_number(real).text);
    free(rows.at);
}

void render_diff_text(FILE *out, const struct diff_page *diff)
{
    const struct comparison *comparison = diff->comparison;
    const struct page page = {out, comparison->models[AFTER], &diff->options};

    for (enum side side = BEFORE; side < SIDES; side++) {
        char *title = diff_title(comparison->models[side]);
        page_line(&page, INK_BOLD, "%s %s, %s elapsed",
                  side == BEFORE ? "Before:" : "After: ", title,
                  figure_time(comparison->models[side]->elapsed).text);
        free(title);
    }
    fputc('\n', out);
    put_heading(&page, "Counter");
    VEC_EACH (pair, &comparison->counters)
        put_counter(&page, pair);
    for (size_t i = 0; i < comparison->events.count; i++)
        put_event(&page, comparison, i);
    fputc('\n', out);
    page_line(&page, INK_PLAIN, "~ marks a change that is within noise");
    VEC_EACH (note, &comparison->notes)
        page_line(&page, INK_PLAIN, "Note: %s", *note);
}
