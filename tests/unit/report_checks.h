/* What the tests of the model and the renderers share. */
#ifndef PMUSHIM_TESTS_UNIT_REPORT_CHECKS_H
#define PMUSHIM_TESTS_UNIT_REPORT_CHECKS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "report/model/table.h"
#include "report/render/render.h"
#include "tests/unit/profile_builder.h"

/* A finished thread, sampled by perf, that used cpu_ms. */
struct format_thread check_thread(uint32_t tid, uint64_t cpu_ms);

/* Begins process 1 with one such thread in stream 1. */
void check_begin(struct builder *builder, struct format_thread thread);

/* The weights, for the first event, of the function of that name; zeroes if it has no row. */
struct weight check_weight(const struct model *model, const char *function);

/* Returns what a format writes, which lasts until the next call. options may be nullptr. */
const char *check_render(const struct model *model, const char *format,
                         const struct render_options *options);

void check_holds(const char *text, const char *part);

#endif
