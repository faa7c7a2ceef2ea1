#include "tests/unit/problem_log.h"

#include <stdio.h>
#include <string.h>

char problem_log[4096];

static void keep(void *, const char *line)
{
    size_t used = strlen(problem_log);

    snprintf(problem_log + used, sizeof problem_log - used, "%s\n", line);
}

const struct problem_sink *problem_log_start(void)
{
    static const struct problem_sink sink = {keep, nullptr};

    problem_log[0] = '\0';
    return &sink;
}
