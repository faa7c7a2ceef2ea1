/* The flags that every command which reads a run shares: where it is, what to keep, how to name.
 *
 *     static const struct option flags[] = {INPUT_FLAGS, {"mine", 0, nullptr, 'm'}, {0}};
 *     while ((flag = getopt_long(argc, argv, INPUT_LETTERS "m", flags, nullptr)) != -1)
 *         status = flag == 'm' ? ... : input_flag(&input, flag, optarg);
 *
 * Functions that return a status have said why, unless it is STATUS_OK. */
#ifndef PMUSHIM_REPORT_CMD_INPUT_H
#define PMUSHIM_REPORT_CMD_INPUT_H

#include <getopt.h>

#include "report/model/model.h"

/* All zeroes is the default. */
struct input {
    struct run_choice choice;
    struct filter filter;
    const char *symfs;
    enum { INLINES_DEFAULT, INLINES_ON, INLINES_OFF } inlines;
    double from_percent, until_percent; /* a time given as shares of the run; until 0 if not */
};

enum {
    INPUT_RUN = 0x100,
    INPUT_ALL,
    INPUT_SYMFS,
    INPUT_SINCE,
    INPUT_UNTIL,
    INPUT_WINDOW,
    INPUT_PID,
    INPUT_TID,
    INPUT_RANK,
    INPUT_JOB,
    INPUT_HOST,
    INPUT_LABEL,
    INPUT_REGION,
    INPUT_TIME,
    INPUT_STATE,
    INPUT_STATES,
    INPUT_INLINE,
    INPUT_NO_INLINE,
    INPUT_FLAGS_END /* a command's own long flags count from here */
};

#define INPUT_CHOICE_LETTERS "i:"
#define INPUT_LETTERS INPUT_CHOICE_LETTERS "c:d:S:e:K"

/* clang-format off */
#define INPUT_RUN_FLAGS \
    {"input", required_argument, nullptr, 'i'}, \
    {"run", required_argument, nullptr, INPUT_RUN}, \
    {"all", no_argument, nullptr, INPUT_ALL}

#define INPUT_CHOICE_FLAGS \
    INPUT_RUN_FLAGS, \
    {"since", required_argument, nullptr, INPUT_SINCE}, \
    {"until", required_argument, nullptr, INPUT_UNTIL}, \
    {"window", required_argument, nullptr, INPUT_WINDOW}, \
    {"symfs", required_argument, nullptr, INPUT_SYMFS}

#define INPUT_FLAGS \
    INPUT_CHOICE_FLAGS, \
    {"pid", required_argument, nullptr, INPUT_PID}, \
    {"tid", required_argument, nullptr, INPUT_TID}, \
    {"rank", required_argument, nullptr, INPUT_RANK}, \
    {"job", required_argument, nullptr, INPUT_JOB}, \
    {"host", required_argument, nullptr, INPUT_HOST}, \
    {"label", required_argument, nullptr, INPUT_LABEL}, \
    {"region", required_argument, nullptr, INPUT_REGION}, \
    {"comms", required_argument, nullptr, 'c'}, \
    {"dsos", required_argument, nullptr, 'd'}, \
    {"symbols", required_argument, nullptr, 'S'}, \
    {"event", required_argument, nullptr, 'e'}, \
    {"time", required_argument, nullptr, INPUT_TIME}, \
    {"state", required_argument, nullptr, INPUT_STATE}, \
    {"by-state", no_argument, nullptr, INPUT_STATES}, \
    {"hide-kernel", no_argument, nullptr, 'K'}, \
    {"inline", no_argument, nullptr, INPUT_INLINE}, \
    {"no-inline", no_argument, nullptr, INPUT_NO_INLINE}
/* clang-format on */

/* Lines for --help: of INPUT_CHOICE_FLAGS, and of the rest of INPUT_FLAGS. */
extern const char input_choice_help[], input_filter_help[];

/* Takes one result of getopt_long. Any flag that is not one of these is STATUS_USAGE. */
int input_flag(struct input *input, int flag, const char *argument);

/* Takes the whole command line of a command that has only INPUT_RUN_FLAGS, and leaves optind at the
 * first other word. Returns INPUT_GO_ON, or the status to exit with. */
enum { INPUT_GO_ON = -1 };
int input_run_flags(struct input *input, const char *usage, int argc, char **argv);

/* Takes the words that follow the flags, which are the folders to read. */
int input_operands(struct input *input, int count, char **words);

enum {
    INPUT_WANT_INLINES = 1U << 0, /* unless the user says --no-inline */
    INPUT_WANT_LINES = 1U << 1,
    INPUT_WANT_NAMES_OF_WALL = 1U << 2, /* names only if the wall clock was sampled */
    INPUT_SHOWS_NOTES = 1U << 3,        /* the caller does; else notes and problems go to stderr */
};

/* The steps of input_load, for a command that makes its own model. */
const char *input_path(const struct input *input);
int input_open(const struct input *input, struct recording *recording);
int input_check_matches(const struct model *model);

/* For a command that needs only a run's folders: takes the words that follow the flags, finds the
 * folders, and returns the status of act. */
int input_with_folders(struct input *input, int count, char **words,
                       int (*act)(const struct recording *recording));

/* Reads, filters and names the run. Call model_free whatever the status. */
int input_load(const struct input *input, unsigned wants, struct model *model);

#endif
