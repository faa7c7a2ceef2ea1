/* What each key does. */
#include <string.h>

#include "report/render/top/browser.h"

enum { CONTINUATION_MASK = 0xc0, CONTINUATION = 0x80 };

const char browser_help[] =
    "Up Down j k    move; also PgUp, PgDn, Home and End\n"
    "Enter Right    open: a function's callers and callees, or a thread's functions\n"
    "Esc Left       go back\n"
    "Tab            switch between functions and threads\n"
    "/              search; Enter keeps the search, and Esc ends it\n"
    "s              sort by self or by total\n"
    "e              show the next sampled event\n"
    "w              top only: show the whole run, or the last few seconds\n"
    "Space          top only: hold the screen still, or go on\n"
    "i              coverage, lost samples and other notes\n"
    "? h            this page\n"
    "q              quit\n"
    "\n"
    "Self is spent in a function's own code; Total includes what it calls.\n";

static void move(struct browser *browser, long steps)
{
    struct view *view = browser_view(browser);
    const struct item *items = browser->items.at;
    long last = (long)browser->items.count - 1, at = (long)view->cursor + steps;

    if (last < 0)
        return;
    /* Text has no cursor to see, so it scrolls at once. */
    if (items->kind == ITEM_TEXT)
        last = last >= browser->page_rows ? last + 1 - browser->page_rows : 0;
    at = at < 0 ? 0 : at > last ? last : at;
    /* The first item and the last are never headings. */
    while (items[at].kind == ITEM_HEADING)
        at += steps < 0 ? -1 : 1;
    view->cursor = (size_t)at;
    view->key = browser_item_key(browser, &items[at]);
    view->pinned = at > 0 && items->kind != ITEM_TEXT;
}

static void push(struct browser *browser, enum view_kind kind)
{
    const struct view *from = browser_view(browser);
    struct view view = {.kind = kind,
                        .owner = from->owner,
                        .owner_name = from->owner_name,
                        .owner_tid = from->owner_tid};

    VEC_PUSH(&browser->views, view);
}

static void open_item(struct browser *browser)
{
    struct view *from = browser_view(browser);
    const struct item *item = browser->items.count ? &browser->items.at[from->cursor] : nullptr;

    if (!item || item->kind == ITEM_TEXT ||
        (from->kind == VIEW_CALLS && item->index == from->function))
        return;
    move(browser, 0);
    push(browser, item->kind == ITEM_OWNER ? VIEW_FUNCTIONS : VIEW_CALLS);

    struct view *view = browser_view(browser);
    view->function = item->index;
    if (item->kind == ITEM_OWNER) {
        const struct owner *owner = &browser->owners.at[item->index];
        view->owner = owner->number;
        view->owner_name = browser->model->threads.at[owner->thread].name;
        view->owner_tid = browser->model->threads.at[owner->thread].tid;
    }
}

static void go_back(struct browser *browser)
{
    struct view *view = browser_view(browser);

    if (*view->search)
        *view->search = '\0';
    else if (browser->views.count > 1)
        browser->views.count--;
    else if (view->kind == VIEW_THREADS)
        *view = (struct view){.owner = NO_INDEX};
}

static bool shows_text(const struct browser *browser)
{
    return browser_view(browser)->kind == VIEW_HELP || browser_view(browser)->kind == VIEW_NOTES;
}

static void toggle_text(struct browser *browser, enum view_kind kind)
{
    bool shown = browser_view(browser)->kind == kind;

    browser->views.count -= shows_text(browser);
    if (!shown)
        push(browser, kind);
}

static void switch_lists(struct browser *browser)
{
    bool threads = browser_view(browser)->kind == VIEW_THREADS;

    browser->views.count = 1;
    *browser->views.at =
        (struct view){.kind = threads ? VIEW_FUNCTIONS : VIEW_THREADS, .owner = NO_INDEX};
}

static void type(struct browser *browser, int key)
{
    struct view *view = browser_view(browser);
    size_t length = strlen(view->search);

    browser->typing = key != BROWSER_ENTER && key != BROWSER_ESCAPE;
    if (key == BROWSER_ENTER)
        return;
    if (key == BROWSER_ESCAPE)
        length = 0;
    else if (key == BROWSER_ERASE)
        while (length && (view->search[--length] & CONTINUATION_MASK) == CONTINUATION)
            continue;
    else if (key >= ' ' && key < BROWSER_UP && length + 1 < sizeof view->search)
        view->search[length++] = (char)key;
    view->search[length] = '\0';
    view->cursor = 0;
    view->pinned = false;
}

/* Returns 0 for a key that does not move the cursor. */
static long steps_of(const struct browser *browser, int key)
{
    long page = browser->page_rows > 1 ? browser->page_rows - 1 : 1;
    long all = (long)browser->items.count + 1;
    const struct {
        int key, letter;
        long steps;
    } moves[] = {
        {BROWSER_UP, 'k', -1},          {BROWSER_DOWN, 'j', 1},    {BROWSER_PAGE_UP, 'b', -page},
        {BROWSER_PAGE_DOWN, 'f', page}, {BROWSER_HOME, 'g', -all}, {BROWSER_END, 'G', all},
    };

    for (size_t i = 0; i < COUNT_OF(moves); i++)
        if (key == moves[i].key || (key == moves[i].letter && !browser->typing))
            return moves[i].steps;
    return 0;
}

static void command(struct browser *browser, int key)
{
    switch (key) {
    case BROWSER_ENTER:
        open_item(browser);
        break;
    case BROWSER_BACK:
    case BROWSER_ERASE:
    case BROWSER_ESCAPE:
        go_back(browser);
        break;
    case '\t':
        switch_lists(browser);
        break;
    case '/':
        browser->typing = !shows_text(browser);
        break;
    case 's':
        browser->by_total = !browser->by_total;
        break;
    case 'e':
        if (browser->event != NO_INDEX)
            browser->event = (browser->event + 1) % (uint32_t)browser->model->events.count;
        break;
    case 'w':
        browser->whole ^= browser->live;
        break;
    case ' ':
        browser->paused ^= browser->live;
        break;
    case '?':
    case 'h':
    case 'i':
        toggle_text(browser, key == 'i' ? VIEW_NOTES : VIEW_HELP);
        break;
    default:
        break;
    }
}

bool browser_press(struct browser *browser, int key)
{
    long steps = steps_of(browser, key);

    if (steps) {
        move(browser, steps);
        return true;
    }
    if (browser->typing)
        type(browser, key);
    else if (key == 'q')
        return false;
    else
        command(browser, key);
    browser_list(browser);
    return true;
}
