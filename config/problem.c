#include "config/problem.h"

#include <stdarg.h>
#include <stdio.h>

void problem_report(const struct problem_sink *problems, const char *format, ...)
{
    char line[640];
    va_list arguments;

    if (!problems || !problems->report)
        return;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    for (char *c = line; *c; c++)
        if ((unsigned char)*c < ' ' || *c == 0x7f)
            *c = '?';
    problems->report(problems->context, line);
}
