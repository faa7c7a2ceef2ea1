#include "report/cmd/screen.h"

#include <langinfo.h>
#include <locale.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#define NCURSES_NOMACROS
#include <curses.h>
#include <term.h>

#include "report/cmd/setup.h"
#include "report/util/memory.h"

#define FOLDERS_VARIABLE "TERMINFO_DIRS"
#define USUAL_FOLDERS "/etc/terminfo:/lib/terminfo:/usr/share/terminfo:"

enum { ESCAPE = 033, DELETE = 0177, REDRAW = 'L' & 037, ESCAPE_DELAY_MS = 50 };
enum { PAIR_HOT = 1, PAIR_WARM, PAIR_WARNING, PAIR_HEADING };

static SCREEN *terminal;
static bool colour;

/* The bundle's ncurses knows none of the usual folders, and an image may have none of them. The
 * variable is set only for a moment, so that no command of the user's inherits it. */
static bool lend_terminfo(void)
{
    char shim[PATH_MAX];
    if (getenv(FOLDERS_VARIABLE) || !shim_find(shim))
        return false;
    *strrchr(shim, '/') = '\0';

    char *folders = memory_printf(USUAL_FOLDERS "%s/pmushim-lib/terminfo", shim);
    bool lent = access(folders + strlen(USUAL_FOLDERS), F_OK) == 0 &&
                setenv(FOLDERS_VARIABLE, folders, 1) == 0;
    free(folders);
    return lent;
}

const char *screen_obstacle(void)
{
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
        return "this is not a terminal";

    const char *name = getenv("TERM");
    if (!name || !*name)
        return "TERM is not set";
    setlocale(LC_CTYPE, "");

    if (setupterm(name, STDOUT_FILENO, &(int){}) != OK)
        return "this machine does not know the terminal that TERM names; try TERM=xterm";

    bool can_move = tigetstr("cup") != nullptr;
    del_curterm(cur_term);
    return can_move ? nullptr : "the terminal that TERM names cannot move its cursor";
}

void screen_open(void)
{
    bool lent = lend_terminfo();

    terminal = newterm(nullptr, stdout, stdin);
    if (lent)
        unsetenv(FOLDERS_VARIABLE);
    cbreak();
    noecho();
    curs_set(0);
    keypad(stdscr, true);
    set_escdelay(ESCAPE_DELAY_MS);

    const char *no_colour = getenv("NO_COLOR");
    colour = has_colors() && !(no_colour && *no_colour) && start_color() == OK &&
             use_default_colors() == OK;
    if (colour) {
        init_pair(PAIR_HOT, COLOR_RED, -1);
        init_pair(PAIR_WARM, COLOR_GREEN, -1);
        init_pair(PAIR_WARNING, COLOR_YELLOW, -1);
        init_pair(PAIR_HEADING, COLOR_BLACK, COLOR_CYAN);
    }
}

void screen_close(void)
{
    endwin();
    delscreen(terminal);
}

static void set_look(const struct stroke *stroke)
{
    static const struct {
        attr_t attributes;
        short pair;
    } inks[] = {
        [INK_PLAIN] = {A_NORMAL, 0},        [INK_BOLD] = {A_BOLD, 0},
        [INK_FAINT] = {A_DIM, 0},           [INK_HOT] = {A_NORMAL, PAIR_HOT},
        [INK_WARM] = {A_NORMAL, PAIR_WARM}, [INK_WARNING] = {A_NORMAL, PAIR_WARNING},
    };
    attr_t bold = inks[stroke->ink].attributes & A_BOLD;

    if (stroke->band == BAND_NONE)
        attr_set(inks[stroke->ink].attributes, colour ? inks[stroke->ink].pair : (short)0, nullptr);
    else if (stroke->band != BAND_HEADING)
        attr_set(A_REVERSE | bold, 0, nullptr);
    else if (colour)
        attr_set(bold ? A_UNDERLINE : A_NORMAL, PAIR_HEADING, nullptr);
    else
        attr_set(A_UNDERLINE | bold, 0, nullptr);
}

void screen_draw(struct browser *browser)
{
    struct canvas canvas = {.width = COLS,
                            .height = LINES,
                            .ascii = strcmp(nl_langinfo(CODESET), "UTF-8") != 0,
                            .interactive = true};

    browser_draw(browser, &canvas);
    erase();
    VEC_EACH (stroke, &canvas.strokes) {
        set_look(stroke);
        if (!*stroke->text && !stroke->column)
            mvprintw(stroke->row, 0, "%*s", COLS, "");
        mvaddstr(stroke->row, stroke->column, stroke->text);
    }
    refresh();
    canvas_free(&canvas);
}

/* Returns 0 for a key that means nothing here. */
static int translate(int key)
{
    static const int keys[][2] = {
        {KEY_UP, BROWSER_UP},           {KEY_DOWN, BROWSER_DOWN},
        {KEY_PPAGE, BROWSER_PAGE_UP},   {KEY_NPAGE, BROWSER_PAGE_DOWN},
        {KEY_HOME, BROWSER_HOME},       {KEY_END, BROWSER_END},
        {KEY_ENTER, BROWSER_ENTER},     {'\n', BROWSER_ENTER},
        {KEY_RIGHT, BROWSER_ENTER},     {KEY_LEFT, BROWSER_BACK},
        {KEY_BACKSPACE, BROWSER_ERASE}, {'\b', BROWSER_ERASE},
        {DELETE, BROWSER_ERASE},        {ESCAPE, BROWSER_ESCAPE},
    };

    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] == key)
            return keys[i][1];
    return key < KEY_MIN - 1 ? key : 0;
}

bool screen_take_keys(struct browser *browser, int milliseconds)
{
    struct pollfd input = {.fd = STDIN_FILENO};

    timeout(milliseconds);
    for (int key = getch(); key != ERR; key = getch()) {
        if (key == REDRAW)
            clearok(curscr, true);
        else if (translate(key) && !browser_press(browser, translate(key)))
            return false;
        timeout(0);
    }
    return poll(&input, 1, 0) <= 0;
}

void screen_browse(const struct model *model, bool by_total)
{
    struct browser browser;

    browser_open(&browser, false);
    browser.by_total = by_total;
    browser_show(&browser, model);
    screen_open();
    do
        screen_draw(&browser);
    while (screen_take_keys(&browser, -1));
    screen_close();
    browser_close(&browser);
}
