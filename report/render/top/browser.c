/* Works out what each page lists. */
#include "report/render/top/browser.h"

#include <string.h>

#include "report/model/neighbours.h"
#include "report/render/text_parts.h"

void browser_open(struct browser *browser, bool live)
{
    *browser = (struct browser){.live = live, .whole = !live, .event = NO_INDEX};
    VEC_PUSH(&browser->views, (struct view){.owner = NO_INDEX});
}

void browser_close(struct browser *browser)
{
    table_free(&browser->table);
    calls_free(&browser->tree);
    pool_free(&browser->owner_keys);
    free(browser->owned.at);
    free(browser->views.at);
    free(browser->owners.at);
    free(browser->next_thread);
    free(browser->totals);
    free(browser->scope_weights);
    free(browser->items.at);
    free(browser->text);
}

static void keep_owners_tallies(struct browser *browser, uint32_t number)
{
    const struct model *model = browser->model;
    bool *kept = memory_zeroed(model->threads.count, sizeof *kept);

    VEC_EACH (owner, &browser->owners)
        for (uint32_t i = owner->thread; owner->number == number && i != NO_INDEX;
             i = browser->next_thread[i])
            kept[i] = true;
    browser->owned.count = 0;
    for (size_t i = 0; i < model->tallies.count + model->gaps.count; i++)
        if (kept[calls_tally(model, i)->thread])
            VEC_PUSH(&browser->owned, *calls_tally(model, i));
    VEC_EACH (tally, &browser->owned)
        browser->scope_weights[tally->event] += tally->weight;
    browser->scope.tallies.at = browser->owned.at;
    browser->scope.tallies.count = browser->owned.count;
    browser->scope.gaps.count = 0;
    free(kept);
}

static void need_table(struct browser *browser, uint32_t owner)
{
    const struct model *model = browser->model;

    if (browser->has_table && browser->table_owner == owner)
        return;
    table_free(&browser->table);
    calls_free(&browser->tree);
    free(browser->scope_weights);
    browser->scope_weights = memory_zeroed(model->events.count, sizeof *browser->scope_weights);
    browser->has_table = true;
    browser->table_owner = owner;
    browser->scope = *model;
    if (owner != NO_INDEX)
        keep_owners_tallies(browser, owner);
    for (size_t i = 0; owner == NO_INDEX && i < model->events.count; i++)
        browser->scope_weights[i] = model->events.at[i].weight + model->events.at[i].gap;
    table_build(&browser->table, &browser->scope, KEY_DSO | KEY_SYM);
}

static void offer_function(struct browser *browser, struct item item)
{
    const struct function *function = &browser->model->functions.at[item.index];
    const char *search = browser_view(browser)->search;

    if (item.total && (strcasestr(function->name, search) ||
                       strcasestr(browser->model->modules.at[function->module].name, search)))
        VEC_PUSH(&browser->items, item);
}

static int heaviest_first(const void *left, const void *right, void *context)
{
    const struct browser *browser = context;
    const struct item *a = left, *b = right;
    const struct function *functions = browser->model->functions.at;
    int by_self = ORDER(b->self, a->self), by_total = ORDER(b->total, a->total);
    int order = by_self && (!browser->by_total || !by_total) ? by_self : by_total;

    if (!order)
        order = strcmp(functions[a->index].name, functions[b->index].name);
    return order ? order : ORDER(a->index, b->index);
}

static void sort_from(struct browser *browser, size_t first)
{
    if (browser->items.count > first)
        qsort_r(browser->items.at + first, browser->items.count - first, sizeof(struct item),
                heaviest_first, browser);
}

static struct item item_of(const struct browser *browser, const struct row *row)
{
    const struct weight *weight = &row->weights[browser->event];

    return (struct item){ITEM_FUNCTION, browser->model->frames.at[row->frame].function,
                         weight->self, weight->total, nullptr};
}

static void list_functions(struct browser *browser)
{
    VEC_EACH (row, &browser->table.rows)
        offer_function(browser, item_of(browser, row));
    sort_from(browser, 0);
}

static void list_side(struct browser *browser, enum item_kind kind, const uint64_t *weights)
{
    VEC_PUSH(&browser->items, (struct item){.kind = ITEM_HEADING, .text = ""});
    VEC_PUSH(&browser->items, (struct item){.kind = ITEM_HEADING,
                                            .text = kind == ITEM_CALLER ? "Called by" : "Calls"});

    size_t first = browser->items.count;
    for (uint32_t i = 0; i < browser->model->functions.count; i++)
        offer_function(browser, (struct item){.kind = kind, .index = i, .total = weights[i]});
    if (browser->items.count == first)
        browser->items.count -= 2;
    sort_from(browser, first);
}

static void list_calls(struct browser *browser)
{
    struct item own = {.kind = ITEM_FUNCTION, .index = browser_view(browser)->function};
    struct neighbours neighbours;

    VEC_EACH (row, &browser->table.rows)
        if (item_of(browser, row).index == own.index)
            own = item_of(browser, row);
    VEC_PUSH(&browser->items, own);
    if (!browser->tree.calls.count)
        calls_build(&browser->tree, &browser->scope, 0, true);
    neighbours_find(&neighbours, browser->model, &browser->tree, own.index, browser->event);
    list_side(browser, ITEM_CALLER, neighbours.callers);
    list_side(browser, ITEM_CALLEE, neighbours.callees);
    neighbours_free(&neighbours);
}

static void list_threads(struct browser *browser)
{
    const char *search = browser_view(browser)->search;

    for (uint32_t i = 0; i < browser->owners.count; i++) {
        const struct thread *thread = &browser->model->threads.at[browser->owners.at[i].thread];
        char tid[sizeof "4294967295"];
        snprintf(tid, sizeof tid, "%u", thread->tid);
        if (strcasestr(thread->name, search) || strstr(tid, search))
            VEC_PUSH(&browser->items, (struct item){.kind = ITEM_OWNER, .index = i});
    }
}

static void list_text(struct browser *browser)
{
    size_t size;

    free(browser->text);
    browser->text = nullptr;

    FILE *out = open_memstream(&browser->text, &size);
    const struct page page = {out, browser->model, &(struct render_options){.limit = 0}};
    if (!out)
        return;
    if (browser_view(browser)->kind == VIEW_HELP) {
        fputs(browser_help, out);
    } else {
        page_head(&page);
        page_counter_remarks(&page);
        page_foot(&page);
    }
    fclose(out);
    for (char *rest = browser->text; rest && *rest;)
        VEC_PUSH(&browser->items, (struct item){.kind = ITEM_TEXT, .text = strsep(&rest, "\n")});
}

uint64_t browser_item_key(const struct browser *browser, const struct item *item)
{
    return map_pair(item->kind, item->kind == ITEM_OWNER ? browser->owners.at[item->index].number
                                                         : item->index);
}

static void find_cursor(struct browser *browser)
{
    struct view *view = browser_view(browser);

    for (size_t i = 0; view->pinned && i < browser->items.count; i++)
        if (browser_item_key(browser, &browser->items.at[i]) == view->key)
            view->cursor = i;
    if (view->cursor >= browser->items.count)
        view->cursor = browser->items.count ? browser->items.count - 1 : 0;
    while (view->cursor && browser->items.at[view->cursor].kind == ITEM_HEADING)
        view->cursor--;
}

void browser_list(struct browser *browser)
{
    const struct view *view = browser_view(browser);

    browser->items.count = 0;
    if (view->kind == VIEW_THREADS) {
        list_threads(browser);
    } else if (view->kind == VIEW_HELP || view->kind == VIEW_NOTES) {
        list_text(browser);
    } else if (browser->event != NO_INDEX) {
        need_table(browser, view->owner);
        (view->kind == VIEW_CALLS ? list_calls : list_functions)(browser);
    }
    find_cursor(browser);
}

void browser_show(struct browser *browser, const struct model *model)
{
    browser->model = model;
    browser->has_table = false;
    if (browser->event == NO_INDEX && model->events.count)
        browser->event =
            browser->live || model_main_event(model) == NO_INDEX ? 0 : model_main_event(model);
    browser->totals =
        memory_resize(browser->totals, model->counters.count, sizeof *browser->totals);
    for (size_t i = 0; i < model->counters.count; i++)
        browser->totals[i] = count_total(model, &model->counters.at[i]);
    owners_find(browser);
    browser_list(browser);
}
