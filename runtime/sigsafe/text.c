#include "runtime/sigsafe/text.h"

#include <string.h>

struct text text_begin(char *buffer, size_t size)
{
    *buffer = '\0';
    return (struct text){.at = buffer, .last = buffer + size - 1};
}

void text_add(struct text *text, const char *string)
{
    while (*string && text->at < text->last)
        *text->at++ = *string++;
    *text->at = '\0';
    text->overflowed |= *string != '\0';
}

void text_add_number(struct text *text, uint64_t number, unsigned base)
{
    char digits[24];
    char *first = digits + sizeof digits;
    *--first = '\0';
    do
        *--first = "0123456789abcdef"[number % base];
    while (number /= base);
    text_add(text, first);
}

void text_add_path(struct text *text, const char *folder, const char *path)
{
    if (path[0] != '/' && folder[0]) {
        text_add(text, folder);
        text_add(text, text->at[-1] == '/' ? "" : "/");
        while (path[0] == '.' && path[1] == '/')
            path += 1 + strspn(path + 1, "/");
    }
    text_add(text, path);
}

uint64_t text_take_number(const char **cursor)
{
    const char *at = *cursor + strspn(*cursor, " \t");
    uint64_t number = 0;
    for (; *at >= '0' && *at <= '9'; at++)
        number = number * 10 + (uint64_t)(*at - '0');
    *cursor = at;
    return number;
}

uint64_t text_number_after(const char *text, const char *label)
{
    const char *at = strstr(text, label);
    if (!at)
        return 0;
    at += strlen(label);
    return text_take_number(&at);
}
