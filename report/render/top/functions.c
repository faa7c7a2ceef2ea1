/* The rows of functions, callers and callees. Narrow screens give up columns, the name last. */
#include "report/render/top/browser.h"

enum { SHARE_WIDTH = 8, WEIGHT_WIDTH = 13, BAR_WIDTH = 10, MODULE_WIDTH = 20, GAP = 2 };

/* The least width of screen for each column. */
enum { FOR_TOTAL = 36, FOR_MODULE = 56, FOR_BAR = 76, FOR_WEIGHT = 100 };

static void draw_names(struct canvas *canvas, enum ink ink, const char *function,
                       const char *module, enum ink module_ink)
{
    canvas->column += GAP;
    if (canvas->width >= FOR_MODULE) {
        int width = canvas->width >= FOR_WEIGHT ? MODULE_WIDTH : canvas->width / 5;
        canvas_left(canvas, module_ink, width, module);
        canvas->column += GAP;
    }
    canvas_left(canvas, ink, canvas_room(canvas), function);
}

void functions_draw_heading(const struct browser *browser, struct canvas *canvas)
{
    static const char *const weights[2][2] = {{"Self time", "Self count"},
                                              {"Total time", "Total count"}};
    bool by_total = browser->by_total || browser_view(browser)->kind == VIEW_CALLS;
    bool both = canvas->width >= FOR_TOTAL;

    if (both || !by_total)
        canvas_right(canvas, by_total ? INK_PLAIN : INK_BOLD, SHARE_WIDTH, "Self");
    if (both || by_total)
        canvas_right(canvas, by_total ? INK_BOLD : INK_PLAIN, SHARE_WIDTH, "Total");
    if (canvas->width >= FOR_WEIGHT)
        canvas_right(
            canvas, INK_PLAIN, WEIGHT_WIDTH,
            weights[by_total][!(browser->model->events.at[browser->event].flags & EVENT_TIME)]);
    if (canvas->width >= FOR_BAR)
        canvas->column += GAP + BAR_WIDTH;
    draw_names(canvas, INK_PLAIN, "Function", "Module", INK_PLAIN);
}

static void draw_share(struct canvas *canvas, double percent, bool shown, bool inked)
{
    char text[sizeof(struct figure)] = "";

    if (shown)
        snprintf(text, sizeof text, "%.2f%%", percent);
    canvas_right(canvas, inked ? figure_share_ink(percent) : INK_PLAIN, SHARE_WIDTH, text);
}

void functions_draw(const struct browser *browser, struct canvas *canvas, const struct item *item)
{
    const struct model *model = browser->model;
    const struct function *function = &model->functions.at[item->index];
    bool in_calls = browser_view(browser)->kind == VIEW_CALLS;
    bool by_total = browser->by_total || in_calls, both = canvas->width >= FOR_TOTAL;
    uint64_t whole = browser->scope_weights[browser->event];
    uint64_t weight = by_total ? item->total : item->self;

    if (both || !by_total)
        draw_share(canvas, figure_percent(item->self, whole), item->kind == ITEM_FUNCTION,
                   !by_total);
    if (both || by_total)
        draw_share(canvas, figure_percent(item->total, whole), true, by_total);
    if (canvas->width >= FOR_WEIGHT)
        canvas_right(canvas, INK_PLAIN, WEIGHT_WIDTH,
                     figure_weight(&model->events.at[browser->event], weight).text);
    if (canvas->width >= FOR_BAR) {
        /* The first row, which is the heaviest, sets the scale. */
        const struct item *first = browser->items.at;
        canvas->column += GAP;
        canvas_bar(canvas, figure_share_ink(figure_percent(weight, whole)), BAR_WIDTH,
                   figure_percent(weight, by_total ? first->total : first->self));
    }

    char *name = memory_printf("%s%s", function->name, function->inlined ? " (inlined)" : "");
    draw_names(canvas, in_calls && item->kind == ITEM_FUNCTION ? INK_BOLD : INK_PLAIN, name,
               model->modules.at[function->module].name, INK_FAINT);
    free(name);
}
