/* The terminal, through ncurses. */
#ifndef PMUSHIM_REPORT_CMD_SCREEN_H
#define PMUSHIM_REPORT_CMD_SCREEN_H

#include "report/render/top/browser.h"

/* Returns why there can be no full screen, or nullptr if there can. */
const char *screen_obstacle(void);

/* Only once there is no obstacle. */
void screen_open(void);
void screen_close(void);

void screen_draw(struct browser *browser);

/* Waits for a key, for ever if milliseconds is negative, and passes it and any behind it on.
 * Returns false if the user wants to leave, or the terminal is gone. */
bool screen_take_keys(struct browser *browser, int milliseconds);

/* Lets the user browse a named model that does not change. */
void screen_browse(const struct model *model, bool by_total);

#endif
