/* One screen of text, laid out in columns, for a terminal or a file to show. */
#ifndef PMUSHIM_REPORT_RENDER_TOP_CANVAS_H
#define PMUSHIM_REPORT_RENDER_TOP_CANVAS_H

#include "report/render/figure.h"

/* What fills a whole line. */
enum band { BAND_NONE, BAND_TITLE, BAND_HEADING, BAND_CURSOR, BANDS };

struct stroke {
    int row, column, width;
    enum ink ink;
    enum band band;
    char *text; /* valid UTF-8 with no control character */
};

/* Set the first four members, and zero the rest. */
struct canvas {
    int width, height;
    bool ascii;       /* the terminal shows nothing else */
    bool interactive; /* else there is no cursor, and no keys to tell of */
    int row, column;  /* where the next text goes */
    enum band band;
    VEC(struct stroke) strokes; /* in reading order; a line with a band begins with an empty one */
};

/* Text is any bytes, and is cut where it does not fit. These fill width columns. */
void canvas_left(struct canvas *canvas, enum ink ink, int width, const char *text);
void canvas_right(struct canvas *canvas, enum ink ink, int width, const char *text);
/* A bar for a share from 0 to 100. */
void canvas_bar(struct canvas *canvas, enum ink ink, int width, double percent);
/* Takes as many columns as it needs. */
[[gnu::format(printf, 3, 4)]] void canvas_print(struct canvas *canvas, enum ink ink,
                                                const char *format, ...);

/* Comes before the line's text. */
void canvas_band(struct canvas *canvas, enum band band);
void canvas_newline(struct canvas *canvas);

static inline int canvas_room(const struct canvas *canvas)
{
    return canvas->width - canvas->column;
}

void canvas_write(const struct canvas *canvas, FILE *out);
void canvas_free(struct canvas *canvas);

#endif
