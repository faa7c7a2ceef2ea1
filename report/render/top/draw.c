/* Lays out a screen: the title, counters, threads, the page's list, and the keys. */
#include <string.h>

#include "report/render/top/browser.h"
#include "report/util/text.h"

/* The least height of screen for each part. */
enum { FOR_KEYS = 4, FOR_SUBJECT = 6, FOR_SUM = 8, FOR_WARNING = 10, FOR_THREADS = 18 };

enum { ROWS_FOR_EACH_THREAD = 6, HEADING_INDENT = 2 };

static const char *state_of(const struct browser *browser)
{
    const struct coverage *coverage = &browser->model->coverage;
    bool measuring = false;

    VEC_EACH (process, &browser->model->processes)
        measuring |= process->running && !process->is_paused;
    if (browser->paused)
        return "held";
    if (coverage->running && !measuring)
        return "measuring is paused";
    if (coverage->running)
        return browser->live ? "running" : "still running";
    return coverage->unfinished ? "did not finish" : "ended";
}

static void draw_title(const struct browser *browser, struct canvas *canvas)
{
    const struct model *model = browser->model;
    size_t processes = browser->processes;
    size_t threads = browser->real_owners;
    char *time =
        memory_printf("%s  %s %s ", state_of(browser), browser->whole ? "whole run," : "last",
                      figure_duration(model->elapsed).text);
    char *counts = memory_printf("  %s process%s, %s thread%s", figure_number(processes).text,
                                 text_plural(processes, "es"), figure_number(threads).text,
                                 text_plural(threads, "s"));
    int width = canvas->width;

    canvas_band(canvas, BAND_TITLE);
    canvas->width -= text_width(time) < width / 4 * 3 ? text_width(time) + 1 : 0;
    canvas_print(canvas, INK_BOLD, " %s", model_title(model));
    if (text_width(counts) <= canvas_room(canvas))
        canvas_print(canvas, INK_PLAIN, "%s", counts);
    canvas->width = width;
    if (text_width(time) <= canvas_room(canvas))
        canvas_right(canvas, INK_PLAIN, canvas_room(canvas), time);
    canvas_newline(canvas);
    free(counts);
    free(time);
}

/* The first thing that the notes page has to warn of. */
static void draw_warning(const struct browser *browser, struct canvas *canvas)
{
    const struct model *model = browser->model;
    uint64_t lost = coverage_lost(&model->coverage);

    if (model->problems.count)
        canvas_print(canvas, INK_WARNING, " %s", model->problems.at[0]);
    else if (lost)
        canvas_print(canvas, INK_WARNING, " %s samples were lost in this run; %s says why",
                     figure_number(lost).text, canvas->interactive ? "i" : "`pmushim report`");
    else if (model->notes.count)
        canvas_print(canvas, INK_WARNING, " %s", model->notes.at[model->notes.count - 1]);
    else
        return;
    canvas_newline(canvas);
}

static void draw_busiest(const struct browser *browser, struct canvas *canvas)
{
    size_t rows = (size_t)canvas->height / ROWS_FOR_EACH_THREAD;

    if (!canvas->interactive)
        canvas_newline(canvas);
    canvas_band(canvas, BAND_HEADING);
    owners_draw_heading(browser, canvas);
    canvas_newline(canvas);
    for (size_t i = 0; i < rows && i < browser->owners.count; i++) {
        owners_draw(browser, canvas, &browser->owners.at[i]);
        canvas_newline(canvas);
    }
    canvas_newline(canvas);
}

static void draw_subject(const struct browser *browser, struct canvas *canvas)
{
    const struct view *view = browser_view(browser);
    const struct sampled_event *event = &browser->model->events.at[browser->event];

    canvas_print(canvas, INK_BOLD, " %s%s", event->name, event->flags & EVENT_NARROWED ? ":u" : "");
    canvas_print(canvas, INK_PLAIN, ": %s",
                 figure_weight(event, browser->scope_weights[browser->event]).text);
    if (view->owner == NO_INDEX)
        canvas_print(canvas, INK_PLAIN, ", %s sample%s", figure_number(event->samples).text,
                     text_plural(event->samples, "s"));
    else
        canvas_print(canvas, INK_PLAIN, " in thread %s (%u)", view->owner_name, view->owner_tid);
    canvas_newline(canvas);
}

static void draw_heading(const struct browser *browser, struct canvas *canvas)
{
    enum view_kind kind = browser_view(browser)->kind;
    bool of_functions = kind == VIEW_FUNCTIONS || kind == VIEW_CALLS;

    if (of_functions && browser->event == NO_INDEX)
        return;
    if (of_functions && canvas->height >= FOR_SUBJECT)
        draw_subject(browser, canvas);
    canvas_band(canvas, BAND_HEADING);
    if (of_functions)
        functions_draw_heading(browser, canvas);
    else if (kind == VIEW_THREADS)
        owners_draw_heading(browser, canvas);
    else
        canvas_print(canvas, INK_PLAIN, " %s", kind == VIEW_HELP ? "Keys" : "Notes");
    canvas_newline(canvas);
}

/* Breaks the line between words where it does not fit. */
static void draw_text(struct canvas *canvas, const char *text)
{
    canvas->column = 1;
    while (*text) {
        size_t length = strcspn(text, " ");
        char *word = memory_printf("%.*s", (int)length, text);
        if (text_width(word) > canvas_room(canvas) && canvas->column > 2 * HEADING_INDENT) {
            canvas_newline(canvas);
            canvas->column = 2 * HEADING_INDENT;
        }
        canvas_print(canvas, INK_PLAIN, "%s", word);
        canvas->column += text[length] != '\0';
        text += length + (text[length] != '\0');
        free(word);
    }
}

static void draw_item(const struct browser *browser, struct canvas *canvas, const struct item *item)
{
    if (item->kind == ITEM_OWNER)
        owners_draw(browser, canvas, &browser->owners.at[item->index]);
    else if (item->kind == ITEM_HEADING)
        canvas_print(canvas, INK_BOLD, "%*s%s", HEADING_INDENT, "", item->text);
    else if (item->kind == ITEM_TEXT)
        draw_text(canvas, item->text);
    else
        functions_draw(browser, canvas, item);
    canvas_newline(canvas);
}

static const char *why_empty(const struct browser *browser)
{
    const struct view *view = browser_view(browser);

    if (*view->search)
        return "Nothing matches the search.";
    if (view->kind == VIEW_THREADS)
        return "No threads in this time.";
    if (browser->event == NO_INDEX)
        return "This run samples no event, so it has no functions to show.";
    return browser->whole ? "No samples." : "No samples in this time.";
}

static void draw_list(struct browser *browser, struct canvas *canvas)
{
    struct view *view = browser_view(browser);
    size_t rows = canvas->height > canvas->row ? (size_t)(canvas->height - canvas->row) : 1;
    size_t count = browser->items.count, last_scroll = count > rows ? count - rows : 0;
    bool is_text = count && browser->items.at->kind == ITEM_TEXT;

    browser->page_rows = (int)rows;
    view->scroll = view->scroll < last_scroll ? view->scroll : last_scroll;
    if (view->cursor < view->scroll || is_text)
        view->scroll = view->cursor;
    if (view->cursor >= view->scroll + rows)
        view->scroll = view->cursor + 1 - rows;
    if (!count)
        canvas_print(canvas, INK_PLAIN, " %s", why_empty(browser));
    for (size_t i = view->scroll; i < count && canvas->row < canvas->height; i++) {
        if (i == view->cursor && canvas->interactive && !is_text)
            canvas_band(canvas, BAND_CURSOR);
        draw_item(browser, canvas, &browser->items.at[i]);
    }
}

static void draw_keys(const struct browser *browser, struct canvas *canvas)
{
    const struct view *view = browser_view(browser);
    bool is_text = view->kind == VIEW_HELP || view->kind == VIEW_NOTES;
    const struct {
        const char *key, *action;
        bool shown;
    } keys[] = {
        {"q", "quit", true},
        {"?", "help", !is_text},
        {"Esc", *view->search ? "clear" : "back", browser->views.count > 1 || *view->search},
        {"Enter", view->kind == VIEW_THREADS ? "open" : "calls", !is_text},
        {"Tab", view->kind == VIEW_THREADS ? "functions" : "threads", browser->views.count == 1},
        {"w", browser->whole ? "recent" : "whole run", browser->live && !is_text},
        {"e", "event", browser->model->events.count > 1 && !is_text},
        {"/", "search", !is_text},
        {"s", "sort", view->kind == VIEW_FUNCTIONS},
        {"Space", browser->paused ? "go on" : "hold", browser->live},
        {"i", "notes", !is_text},
    };

    if (browser->typing || *view->search)
        canvas_print(canvas, INK_WARNING, " /%s%s ", view->search, browser->typing ? "_" : "");
    for (size_t i = 0; i < COUNT_OF(keys) && !browser->typing; i++) {
        int width = text_width(keys[i].key) + text_width(keys[i].action) + 2;
        if (keys[i].shown && width <= canvas_room(canvas)) {
            canvas_print(canvas, INK_BOLD, " %s", keys[i].key);
            canvas_print(canvas, INK_PLAIN, " %s", keys[i].action);
            canvas->column++;
        }
    }
}

void browser_draw(struct browser *browser, struct canvas *canvas)
{
    int height = canvas->height;
    bool has_keys = canvas->interactive && height >= FOR_KEYS;

    draw_title(browser, canvas);
    if (height >= FOR_SUM) {
        owners_draw_sum(browser, canvas);
        canvas_newline(canvas);
    }
    if (height >= FOR_WARNING)
        draw_warning(browser, canvas);
    if (height >= FOR_THREADS && browser->views.count == 1 &&
        browser_view(browser)->kind == VIEW_FUNCTIONS)
        draw_busiest(browser, canvas);
    draw_heading(browser, canvas);
    canvas->height -= has_keys;
    draw_list(browser, canvas);
    canvas->height = height;
    if (has_keys) {
        canvas_newline(canvas);
        canvas->row = height - 1;
        draw_keys(browser, canvas);
    }
}
