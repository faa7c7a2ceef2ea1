/* The command line of the commands that take settings: their flags come from the settings table. */
#ifndef PMUSHIM_REPORT_CMD_SETTING_FLAGS_H
#define PMUSHIM_REPORT_CMD_SETTING_FLAGS_H

#include "config/problem.h"
#include "config/table.h"

#define SETTING_BIT(id) (1ULL << (id))

enum { OWN_FLAGS_MAX = 16, FLAGS_GO_ON = -1 };

/* The settings that decide what an event's name means. */
#define NAMING_SETTINGS                                                                            \
    (SETTING_BIT(SETTING_CONFIG) | SETTING_BIT(SETTING_FORMULAS) | SETTING_BIT(SETTING_ALL_USER) | \
     SETTING_BIT(SETTING_ALL_KERNEL) | SETTING_BIT(SETTING_SYSFS) |                                \
     SETTING_BIT(SETTING_EVENT_FILES) | SETTING_BIT(SETTING_CPUID) | SETTING_BIT(SETTING_ALIASES))

/* A flag that is no setting, or perf's other name for one. */
struct own_flag {
    const char *name;
    char letter;
    const char *argument; /* nullptr if it takes none */
    const char *help;
    bool is_synonym;
    enum setting_id setting;
};

struct flag_syntax {
    const char *usage;
    uint64_t settings; /* the SETTING_BITs that it has flags for */
    enum { LETTERS_NONE, LETTERS_RECORD, LETTERS_STAT } letters;
    bool takes_command; /* flags end at the first other word */
    struct own_flag own[OWN_FLAGS_MAX];
};

struct flags {
    char *setting[SETTING_IDS];     /* values, or nullptr; repeated lists are joined */
    const char *own[OWN_FLAGS_MAX]; /* the argument, "" for none, or nullptr if not given */
    char **rest;
};

/* Returns FLAGS_GO_ON, or the exit status after printing the help or a mistake. */
int flags_parse(struct flags *flags, const struct flag_syntax *syntax, int argc, char **argv);

/* Sets a value, as if its flag had been given last. */
void flags_set(struct flags *flags, enum setting_id id, const char *value);

void flags_free(struct flags *flags);

/* Prints each line on stderr. */
extern const struct problem_sink problems_to_stderr;

#endif
