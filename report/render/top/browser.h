/* The pages of `top` and `report --tui`: what they list, how keys move through them, and how they
 * look. It knows nothing of terminals. */
#ifndef PMUSHIM_REPORT_RENDER_TOP_BROWSER_H
#define PMUSHIM_REPORT_RENDER_TOP_BROWSER_H

#include "report/model/table.h"
#include "report/render/top/canvas.h"

enum view_kind { VIEW_FUNCTIONS, VIEW_THREADS, VIEW_CALLS, VIEW_HELP, VIEW_NOTES };

enum { SEARCH_SIZE = 128 };

/* A page, and the user's place on it. */
struct view {
    enum view_kind kind;
    uint32_t function; /* of VIEW_CALLS */
    uint32_t owner;    /* count only this thread; or NO_INDEX */
    const char *owner_name;
    uint32_t owner_tid;
    size_t cursor, scroll;
    bool pinned; /* the cursor stays with the item of this key, wherever that goes */
    uint64_t key;
    char search[SEARCH_SIZE];
};

enum item_kind { ITEM_FUNCTION, ITEM_CALLER, ITEM_CALLEE, ITEM_OWNER, ITEM_TEXT, ITEM_HEADING };

/* A line of a page. */
struct item {
    enum item_kind kind;
    uint32_t index;       /* of a function, or into the owners that are shown */
    uint64_t self, total; /* of a function; a caller or a callee has only the latter */
    const char *text;
};

/* A thread as the user knows it: one tid, in however many profiles. */
struct owner {
    uint32_t number; /* the same in every model */
    uint32_t thread; /* its latest in the model; next_thread leads to the others */
    uint64_t cpu;
};

/* Begin with browser_open. */
struct browser {
    const struct model *model;
    bool live;   /* the run is followed, so ... */
    bool whole;  /* ... the model is of the whole run, or of a window */
    bool paused; /* the user wants the screen to hold still */
    bool by_total, typing;
    uint32_t event;
    VEC(struct view) views; /* the way that the user came; the last is shown */
    int page_rows;          /* of the list, when it was last drawn */

    /* Worked out from the model. */
    struct pool owner_keys;
    VEC(struct owner) owners; /* busiest first */
    size_t real_owners, processes;
    uint32_t *next_thread;
    struct count *totals; /* for each counter */
    struct model scope;   /* the model; or a shallow copy, with one thread's tallies */
    struct table table;
    struct call_tree tree; /* only once a page of calls has needed it */
    bool has_table;
    VEC(struct tally) owned; /* those of table_owner */
    uint32_t table_owner;
    uint64_t *scope_weights; /* for each event, what the table's shares are of */
    VEC(struct item) items;
    char *text; /* that the items of a page of text point into */
};

void browser_open(struct browser *browser, bool live);
void browser_close(struct browser *browser);

/* Shows a named model from now on. It must be the same run as any before. */
void browser_show(struct browser *browser, const struct model *model);

/* Besides these, a key is a byte of typed text. */
enum browser_key {
    BROWSER_UP = 0x100,
    BROWSER_DOWN,
    BROWSER_PAGE_UP,
    BROWSER_PAGE_DOWN,
    BROWSER_HOME,
    BROWSER_END,
    BROWSER_ENTER,
    BROWSER_BACK,
    BROWSER_ERASE,
    BROWSER_ESCAPE,
};

/* Returns false if the user wants to leave. The caller follows up a change of whole or paused. */
bool browser_press(struct browser *browser, int key);

void browser_draw(struct browser *browser, struct canvas *canvas);

/* For the files of this folder. */

static inline struct view *browser_view(const struct browser *browser)
{
    return &browser->views.at[browser->views.count - 1];
}

/* Makes the items of the page that is shown, and finds the cursor's place among them. */
void browser_list(struct browser *browser);
uint64_t browser_item_key(const struct browser *browser, const struct item *item);
extern const char browser_help[];

void owners_find(struct browser *browser);
/* Draws the line of counters for the whole run, the heading of the threads, and one thread. */
void owners_draw_sum(const struct browser *browser, struct canvas *canvas);
void owners_draw_heading(const struct browser *browser, struct canvas *canvas);
void owners_draw(const struct browser *browser, struct canvas *canvas, const struct owner *owner);

void functions_draw_heading(const struct browser *browser, struct canvas *canvas);
void functions_draw(const struct browser *browser, struct canvas *canvas, const struct item *item);

#endif
