/* The names that a pack carries in place of the binaries. They are a JSON object with a member for
 * each module: an array of [address, start, size, name, [[inlined, file, line], ...]]. */
#ifndef PMUSHIM_REPORT_MODEL_STORED_NAMES_H
#define PMUSHIM_REPORT_MODEL_STORED_NAMES_H

#include <jansson.h>

#include "report/model/model.h"
#include "report/symbols/names.h"

/* Returns the text, for free(), from a model that was named with inlines and lines. */
char *stored_names_dump(const struct model *model);

/* Parses and joins the texts of a recording's packs, for json_decref(). */
json_t *stored_names_load(const struct recording *recording);

/* Fills names from the parsed text, which may be nullptr. Returns false if it lacks the module. */
bool stored_names_find(const json_t *stored, const struct module *module, struct names *names);

/* The names that `record` keeps are smaller: for each module, an array of [start, size, name].
 * Returns their text, for free(), or nullptr if no module was named. */
char *stored_names_dump_ranges(const struct model *model);

/* As stored_names_load and stored_names_find, for the recording's files of those. */
json_t *stored_names_load_ranges(const struct recording *recording);
bool stored_names_find_ranges(const json_t *stored, const struct module *module,
                              struct names *names);

#endif
