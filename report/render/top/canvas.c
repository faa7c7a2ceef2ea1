#include "report/render/top/canvas.h"

#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

#include "report/util/text.h"

enum { EIGHTHS = 8 };

static void add_stroke(struct canvas *canvas, enum ink ink, int column, char *text)
{
    if (canvas->row < canvas->height)
        VEC_PUSH(&canvas->strokes,
                 (struct stroke){canvas->row, column, text_width(text), ink, canvas->band, text});
    else
        free(text);
}

static void put(struct canvas *canvas, enum ink ink, int width, const char *text, bool right)
{
    int room = width < canvas_room(canvas) ? width : canvas_room(canvas);

    if (room <= 0)
        return;

    char *shown = canvas->ascii ? text_ascii(text) : memory_text(text);
    char *fitted = text_within(shown, room);
    add_stroke(canvas, ink, canvas->column + (right ? room - text_width(fitted) : 0), fitted);
    canvas->column += room;
    free(shown);
}

void canvas_left(struct canvas *canvas, enum ink ink, int width, const char *text)
{
    put(canvas, ink, width, text, false);
}

void canvas_right(struct canvas *canvas, enum ink ink, int width, const char *text)
{
    put(canvas, ink, width, text, true);
}

void canvas_print(struct canvas *canvas, enum ink ink, const char *format, ...)
{
    char text[PATH_MAX];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    size_t before = canvas->strokes.count;
    put(canvas, ink, INT_MAX, text, false);
    if (canvas->strokes.count > before)
        canvas->column = canvas->strokes.at[before].column + canvas->strokes.at[before].width;
}

void canvas_bar(struct canvas *canvas, enum ink ink, int width, double percent)
{
    static const char *const blocks[EIGHTHS + 1] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    char *bar = memory_zeroed((size_t)width + 1, sizeof "█"), *end = bar;

    for (long left = lround(fmin(percent, 100) / 100 * (width * EIGHTHS)); left > 0;
         left -= EIGHTHS)
        end = stpcpy(end, !canvas->ascii        ? blocks[left < EIGHTHS ? left : EIGHTHS]
                          : left >= EIGHTHS / 2 ? "#"
                                                : "");
    canvas_left(canvas, ink, width, bar);
    free(bar);
}

void canvas_band(struct canvas *canvas, enum band band)
{
    canvas->band = band;
    add_stroke(canvas, INK_PLAIN, 0, memory_zeroed(1, 1));
}

void canvas_newline(struct canvas *canvas)
{
    canvas->row++;
    canvas->column = 0;
    canvas->band = BAND_NONE;
}

void canvas_write(const struct canvas *canvas, FILE *out)
{
    int row = 0, column = 0;

    VEC_EACH (stroke, &canvas->strokes) {
        if (!*stroke->text)
            continue;
        for (; row < stroke->row; row++, column = 0)
            fputc('\n', out);
        fprintf(out, "%*s%s", stroke->column - column, "", stroke->text);
        column = stroke->column + stroke->width;
    }
    fputc('\n', out);
}

void canvas_free(struct canvas *canvas)
{
    VEC_EACH (stroke, &canvas->strokes)
        free(stroke->text);
    free(canvas->strokes.at);
}
