/* Turns the text of one setting into its field, wherever the text came from. */
#ifndef PMUSHIM_CONFIG_ASSIGN_H
#define PMUSHIM_CONFIG_ASSIGN_H

#include "config/problem.h"
#include "config/table.h"

/* The state of one settings_load. */
struct loader {
    struct settings *settings;
    const struct problem_sink *problems;
    const char *home; /* what "~" stands for, or nullptr */
    int origin;       /* of the values being read */
    bool check_only;  /* report mistakes, but store nothing */
    uint64_t given;   /* a bit for each setting that this layer or section has set */
    int mistakes;
};

/* Trims and unquotes the value, then stores it or reports what is wrong with it. */
void loader_assign(struct loader *loader, enum setting_id id, struct span value);

/* Adds NAME=TEXT to a setting of TYPE_DEFINITIONS. */
void loader_define(struct loader *loader, enum setting_id id, struct span name, struct span text);

/* Returns a setting's value as a user would write it; a number is written into scratch. */
const char *setting_text(const struct settings *settings, enum setting_id id, char scratch[32]);

#endif
