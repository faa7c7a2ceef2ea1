/* The parts of the JSON report. */
#ifndef PMUSHIM_REPORT_RENDER_JSON_PARTS_H
#define PMUSHIM_REPORT_RENDER_JSON_PARTS_H

#include <jansson.h>
#include <stdio.h>

#include "report/model/metrics.h"

/* Writes before, then text as a JSON string. */
void json_put_string(FILE *out, const char *before, const char *text);

/* Writes before, then the value, and releases that. */
void json_put_value(FILE *out, const char *before, json_t *value);

/* Each writes a comma and a member. */
void json_put_number(FILE *out, const char *key, uint64_t number);
void json_put_metrics(FILE *out, const struct metrics *metrics);
void json_put_regions(FILE *out, const struct model *model);

/* Writes before, then a member that is named after the counter. */
void json_put_count(FILE *out, const char *before, const struct counter *counter,
                    const struct count *count);

#endif
