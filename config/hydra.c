#include "config/hydra.h"

#include <stdio.h>
#include <string.h>

enum { ANCESTORS_MAX = 32, FILE_MAX = 1024, STAT_PARENT = 4, STAT_START = 22, PID_MAX = 24 };

static bool read_of(const char *pid, const char *name, char text[FILE_MAX],
                    const struct job_senses *senses)
{
    char path[PID_MAX + 32];

    (void)snprintf(path, sizeof path, "/proc/%s/%s", pid, name);
    memset(text, 0, FILE_MAX);
    return senses->read_file(path, text, FILE_MAX - 1); /* so that two NULs end it */
}

/* Fields count from 1, as in proc(5). The second, the name, may hold anything. */
static struct span stat_field(const char *stat, int number)
{
    const char *name_end = strrchr(stat, ')');
    struct span rest = span_of(name_end ? name_end : "");

    for (int field = 2; field < number; field++)
        span_cut(&rest, " ");
    return span_cut(&rest, " ");
}

static const char *argument_after(const char *arguments, const char *flag)
{
    for (const char *at = arguments; *at; at += strlen(at) + 1)
        if (!strcmp(at, flag))
            return at + strlen(at) + 1;
    return "";
}

bool hydra_identify(char identity[HYDRA_IDENTITY_MAX], bool has_one_proxy,
                    const struct job_senses *senses)
{
    char pid[PID_MAX] = "self";
    char stat[FILE_MAX], arguments[FILE_MAX];

    for (int i = 0; i < ANCESTORS_MAX && read_of(pid, "stat", stat, senses); i++) {
        if (strstr(stat, "pmi_proxy) ") && read_of(pid, "cmdline", arguments, senses) &&
            *argument_after(arguments, "--control-port")) {
            struct span start = has_one_proxy ? stat_field(stat, STAT_START) : span_of("");
            (void)snprintf(identity, HYDRA_IDENTITY_MAX, "%.300s %.20s %.*s",
                           argument_after(arguments, "--control-port"),
                           argument_after(arguments, "--pgid"), SPAN_ALL(start));
            return true;
        }
        if (!span_copy(pid, sizeof pid, stat_field(stat, STAT_PARENT)))
            break;
    }
    return false;
}
