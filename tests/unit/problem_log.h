/* A problem sink that keeps what it is told. */
#ifndef PMUSHIM_TESTS_UNIT_PROBLEM_LOG_H
#define PMUSHIM_TESTS_UNIT_PROBLEM_LOG_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#include "config/problem.h"

extern char problem_log[4096]; /* each line, with a newline */

/* Empties the log, and returns its sink. */
const struct problem_sink *problem_log_start(void);

/* Fails the test unless text holds part. */
#define assert_holds(text, part)                                                                   \
    (strstr(text, part) ? (void)0 : (void)assert_string_equal(text, part))

#endif
