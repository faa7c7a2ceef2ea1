#include "config/ini_lines.h"

#include <string.h>

#include "config/table.h"

/* A comment starts a line or follows a blank, outside a quoted value. */
static struct span without_comment(struct span line)
{
    char quote = 0;

    for (size_t i = 0; i < line.size; i++) {
        char c = line.at[i];
        bool after_blank = !i || is_blank(line.at[i - 1]);
        if (quote)
            quote = (char)(c == quote ? 0 : quote);
        else if ((c == '"' || c == '\'') && (after_blank || line.at[i - 1] == '='))
            quote = c;
        else if ((c == ';' || c == '#') && after_blank)
            return span_trim(span_first(line, i));
    }
    return line;
}

/* Takes physical lines up to and including the next that says something. */
static struct span take_line(struct ini_lines *lines, bool *indented)
{
    while (lines->rest.size) {
        struct span raw = span_first(lines->rest, span_find(lines->rest, "\r\n"));
        lines->rest = span_after(lines->rest, raw.size);
        if (!span_take(&lines->rest, "\r\n"))
            lines->rest = span_after(lines->rest, 1);
        lines->taken++;
        struct span line = without_comment(span_trim(raw));
        *indented = line.at != raw.at;
        if (line.size)
            return line;
    }
    return span_of("");
}

/* "cycles:u" continues a list, but "freq: 99" and "anything = 1" do not. */
static bool starts_entry(struct span line)
{
    struct span word = span_first(line, span_word(line));
    struct span rest = span_trim(span_after(line, word.size));

    return line.at[0] == '[' || span_take(&rest, "=") ||
           (span_take(&rest, ":") && setting_find(word) != SETTING_IDS);
}

/* A label looks like an entry. One that has a setting's name must be indented more to be a label.
 */
static bool continues_labels(struct span first, struct span line, bool is_deeper)
{
    return setting_find(span_first(first, span_word(first))) == SETTING_LABELS &&
           line.at[0] != '[' &&
           (is_deeper || setting_find(span_first(line, span_word(line))) == SETTING_IDS);
}

/* Returns what joins a continuation to this line, or nullptr if it takes none. */
static const char *joiner(struct span line)
{
    enum setting_id id = setting_find(span_first(line, span_word(line)));

    if (span_find(line, "=:") == line.size || line.at[0] == '[')
        return nullptr;
    if (id == SETTING_IDS)
        return " ";
    return setting_table[id].type == TYPE_LIST ? "," : nullptr;
}

struct span ini_lines_next(struct ini_lines *lines)
{
    bool indented = false;
    struct span first = take_line(lines, &indented);
    const char *glue = joiner(first);
    bool first_indented = indented;
    size_t size = 0;

    lines->number = lines->taken;
    for (struct span piece = first; piece.size;) {
        memcpy(lines->joined + size, piece.at, piece.size);
        size += piece.size;
        char last = lines->joined[size - 1];
        struct ini_lines ahead = *lines;
        piece = take_line(&ahead, &indented);
        if (!glue || !piece.size)
            break;
        if (last == '\\' && size > 1)
            size--;
        else if (!(indented || last == ',') ||
                 (starts_entry(piece) &&
                  !continues_labels(first, piece, indented && !first_indented)))
            break;
        else if (!strchr(",=:", last))
            lines->joined[size++] = *glue;
        *lines = ahead;
    }
    lines->joined[size] = '\0';
    return (struct span){lines->joined, size};
}
