/* Numbers with units, as people write them: 1k, 10 kHz, 2.5ms, 64M. */
#ifndef PMUSHIM_CONFIG_QUANTITY_H
#define PMUSHIM_CONFIG_QUANTITY_H

#include "config/table.h"

struct quantity {
    uint64_t value; /* times are nanoseconds */
    bool is_time;
};

/* Reads a value of one of the numeric types. Returns nullptr, or what is wrong and what to write.
 */
const char *quantity_parse(enum setting_type type, struct span text, struct quantity *quantity);

/* Writes a value in a form that quantity_parse reads back. */
void quantity_format(enum setting_type type, struct quantity quantity, char *text, size_t size);

#endif
