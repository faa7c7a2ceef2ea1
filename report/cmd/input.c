#include "report/cmd/input.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "report/cmd/command.h"
#include "report/cmd/output.h"
#include "report/cmd/when.h"
#include "report/model/state.h"
#include "report/model/wall.h"
#include "report/util/text.h"

#define DEFAULT_FOLDER "pmushim.data"

#define RUN_HELP                                                                                   \
    "  -i, --input DIR       an output folder, a run's own folder or a pack; by default\n"         \
    "                        $PMUSHIM_OUTPUT, or " DEFAULT_FOLDER "\n"                             \
    "      --run NAME        take this run, not the newest\n"                                      \
    "      --all             take all the runs\n"

static const char wall_events[] = "wall*";

const char input_choice_help[] = RUN_HELP
    "      --since WHEN      under rotation, only the windows from then: 10min, 14:30\n"
    "      --until WHEN      only the windows before then\n"
    "      --window WHEN     only the window of that time; or last, the latest that is over\n"
    "      --symfs DIR       look for binaries and debug files under this root first\n";

const char input_filter_help[] =
    "      --pid LIST        only these processes\n"
    "      --tid LIST        only these threads\n"
    "      --rank LIST       only these ranks of an MPI or Slurm job: 0,4-7\n"
    "      --job LIST        only these jobs\n"
    "      --host LIST       only these hosts or pods\n"
    "      --label LIST      only processes with these labels: app=web,zone=eu-*\n"
    "  -c, --comms LIST      only threads or commands of these names; lists may hold * and ?\n"
    "  -d, --dsos LIST       only these modules, and the stacks that pass through them\n"
    "  -S, --symbols LIST    only these functions, and the stacks that pass through them\n"
    "      --region LIST     only samples in regions of these names or paths: solve/sweep\n"
    "  -e, --event LIST      only these sampled events\n"
    "      --time FROM,TO    only this part of the run: 1.5,4 (seconds), 200ms, or 10%-50%\n"
    "      --state LIST      only wall-clock time in these states: running, waiting, blocked,\n"
    "                        off-cpu, fault, or system calls such as futex,read\n"
    "      --by-state        end each wall-clock stack with its state\n"
    "  -K, --hide-kernel     give kernel time to the user function that called\n"
    "      --[no-]inline     show or hide inlined functions\n";

/* Takes a number with its unit. Leaves value alone if there is none. */
static bool take_time(const char **text, double *value, bool *percent)
{
    static const struct {
        const char *name;
        double scale;
    } units[] = {{"%", 1},   {"ns", 1},   {"us", 1e3},   {"ms", 1e6},
                 {"s", 1e9}, {"m", 60e9}, {"h", 3600e9}, {"", 1e9}};
    char *end;
    size_t i = 0;

    *text += strspn(*text, " ");
    if (!isdigit((unsigned char)**text) && **text != '.')
        return true;
    *value = strtod(*text, &end);
    end += strspn(end, " ");
    while (strncmp(end, units[i].name, strlen(units[i].name)) != 0)
        i++;
    *value *= units[i].scale;
    *text = end + strlen(units[i].name);
    *text += strspn(*text, " ");
    percent[0] |= i == 0;
    percent[1] |= i != 0 && *value > 0;
    return *value < (double)INT64_MAX;
}

static int take_window(struct input *input, const char *argument)
{
    const char *text = argument;
    double from = 0, until = INFINITY;
    bool kinds[2] = {false, false}; /* percentages, times */
    bool valid = take_time(&text, &from, kinds);

    text += *text == ',' || *text == '-';
    if (!valid || !take_time(&text, &until, kinds) || *text || from >= until ||
        (kinds[0] && (kinds[1] || from >= 100))) {
        text_warn("--time: \"%s\" is not a range; write FROM,TO since the run began, such as "
                  "1.5,4 or 200ms, or 10%%-50%%",
                  argument);
        return STATUS_USAGE;
    }
    input->from_percent = kinds[0] ? from : 0;
    input->until_percent = kinds[0] ? fmin(until, 100) : 0;
    input->filter.from = kinds[0] ? 0 : (uint64_t)llround(from);
    input->filter.until = kinds[0] || isinf(until) ? 0 : (uint64_t)llround(until);
    return STATUS_OK;
}

/* A repeated flag adds to its list. */
static int take_list(const char **list, const char *argument)
{
    static struct pool lists;
    char *joined = memory_printf("%s%s%s", *list ? *list : "", *list ? "," : "", argument);

    *list = pool_text(&lists, joined);
    free(joined);
    return STATUS_OK;
}

static int take_numbers(const char **list, const char *flag, const char *argument)
{
    if (*argument && !argument[strspn(argument, "0123456789, ")])
        return take_list(list, argument);
    text_warn("%s: \"%s\" is not a list of numbers; to choose by name, use --comms", flag,
              argument);
    return STATUS_USAGE;
}

static int take_ranks(const char **list, const char *argument)
{
    if (peer_is_rank_list(argument))
        return take_list(list, argument);
    text_warn("--rank: \"%s\" is not a list of ranks; write numbers and ranges, such as 0,4-7",
              argument);
    return STATUS_USAGE;
}

static int take_states(const char **list, const char *argument)
{
    if (state_is_list(argument))
        return take_list(list, argument);
    text_warn("--state: \"%s\" is not a list of states; write running, waiting, blocked, off-cpu, "
              "fault, or system calls such as futex,read",
              argument);
    return STATUS_USAGE;
}

static int take_one_window(struct window_range *range, const char *argument)
{
    *range = (struct window_range){.last = strcmp(argument, "last") == 0};
    int status = range->last ? STATUS_OK : when_parse("--window", argument, &range->since);
    range->until = range->last ? 0 : range->since + 1;
    return status;
}

int input_flag(struct input *input, int flag, const char *argument)
{
    switch (flag) {
    case INPUT_PID:
        return take_numbers(&input->filter.pids, "--pid", argument);
    case INPUT_TID:
        return take_numbers(&input->filter.tids, "--tid", argument);
    case INPUT_RANK:
        return take_ranks(&input->filter.ranks, argument);
    case INPUT_JOB:
        return take_list(&input->filter.jobs, argument);
    case INPUT_HOST:
        return take_list(&input->filter.hosts, argument);
    case INPUT_LABEL:
        return take_list(&input->filter.labels, argument);
    case INPUT_REGION:
        return take_list(&input->filter.regions, argument);
    case 'c':
        return take_list(&input->filter.comms, argument);
    case 'd':
        return take_list(&input->filter.modules, argument);
    case 'S':
        return take_list(&input->filter.symbols, argument);
    case 'e':
        return take_list(&input->filter.events, argument);
    case INPUT_TIME:
        return take_window(input, argument);
    case 'i':
        input->choice.path = argument;
        return STATUS_OK;
    case INPUT_RUN:
        input->choice.run = argument;
        return STATUS_OK;
    case INPUT_ALL:
        input->choice.all = true;
        return STATUS_OK;
    case INPUT_SINCE:
        return when_parse("--since", argument, &input->choice.windows.since);
    case INPUT_UNTIL:
        return when_parse("--until", argument, &input->choice.windows.until);
    case INPUT_WINDOW:
        return take_one_window(&input->choice.windows, argument);
    case INPUT_SYMFS:
        input->symfs = argument;
        return STATUS_OK;
    case INPUT_STATE:
        return take_states(&input->filter.states, argument);
    case INPUT_STATES:
        input->filter.shows_states = true;
        return STATUS_OK;
    case 'K':
        input->filter.hide_kernel = true;
        return STATUS_OK;
    case INPUT_INLINE:
    case INPUT_NO_INLINE:
        input->inlines = flag == INPUT_INLINE ? INLINES_ON : INLINES_OFF;
        return STATUS_OK;
    default:
        text_warn("--help lists the options");
        return STATUS_USAGE;
    }
}

int input_run_flags(struct input *input, const char *usage, int argc, char **argv)
{
    static const struct option flags[] = {
        INPUT_RUN_FLAGS, {"help", no_argument, nullptr, 'h'}, {0}};

    for (int flag;
         (flag = getopt_long(argc, argv, INPUT_CHOICE_LETTERS "h", flags, nullptr)) != -1;) {
        if (flag == 'h') {
            printf("usage: pmushim %s\n\n%s", usage, RUN_HELP);
            return STATUS_OK;
        }
        if (input_flag(input, flag, optarg) != STATUS_OK)
            return STATUS_USAGE;
    }
    return INPUT_GO_ON;
}

int input_operands(struct input *input, int count, char **words)
{
    if (input->choice.run && input->choice.all) {
        text_warn("--run picks one run and --all takes every one; give only one of them");
        return STATUS_USAGE;
    }
    if ((input->filter.states || input->filter.shows_states) && !input->filter.events)
        input->filter.events = wall_events;
    int first = count && !input->choice.path;
    if (first)
        input->choice.path = words[0];
    input->choice.more = words + first;
    input->choice.more_count = (size_t)(count - first);
    return STATUS_OK;
}

static void warn_of(const struct text_list *lines)
{
    VEC_EACH (line, lines)
        text_warn("%s", *line);
}

const char *input_path(const struct input *input)
{
    const char *output = getenv("PMUSHIM_OUTPUT");

    return input->choice.path ? input->choice.path : output && *output ? output : DEFAULT_FOLDER;
}

int input_open(const struct input *input, struct recording *recording)
{
    struct run_choice choice = input->choice;

    choice.path = input_path(input);
    if (recording_open(recording, &choice) == 0)
        return STATUS_OK;
    text_warn("%s", recording->error);
    recording_free(recording);
    return STATUS_FAILED;
}

int input_with_folders(struct input *input, int count, char **words,
                       int (*act)(const struct recording *recording))
{
    struct recording recording;
    int status = input_operands(input, count, words);

    input->choice.no_profiles = true;
    if (status == STATUS_OK)
        status = input_open(input, &recording);
    if (status != STATUS_OK)
        return status;
    status = act(&recording);
    VEC_EACH (note, &recording.notes)
        text_warn("%s", *note);
    recording_free(&recording);
    return status;
}

static int read_model(const struct input *input, const struct filter *filter, struct model *model)
{
    struct recording recording;

    if (input_open(input, &recording) != STATUS_OK)
        return STATUS_FAILED;
    if (model_load(model, &recording, filter) == 0)
        return STATUS_OK;
    warn_of(&model->notes);
    return STATUS_FAILED;
}

/* Shares of the run become times once its length is known. */
static int settle_window(const struct input *input, struct filter *filter)
{
    struct model whole = {};
    int status = read_model(input, &(struct filter){.counters_only = true}, &whole);
    double hundredth = fmin((double)whole.span, (double)INT64_MAX) / 100;

    filter->from = (uint64_t)(hundredth * input->from_percent);
    filter->until = input->until_percent < 100 ? (uint64_t)(hundredth * input->until_percent) : 0;
    model_free(&whole);
    return status;
}

int input_check_matches(const struct model *model)
{
    if (!model->processes.count && filter_has_peers(&model->filter)) {
        text_warn("no process passes the filters; `pmushim report --threads` lists the jobs, "
                  "ranks, hosts and labels");
        return STATUS_FAILED;
    }
    if (!model->processes.count) {
        text_warn(
            "no thread passes --pid, --tid and --comms; `pmushim report --threads` lists them");
        return STATUS_FAILED;
    }
    if (model->filter.events == wall_events && !model->events.count) {
        text_warn("only the wall clock has states, and this run did not sample it; record with `-e "
                  "wall`");
        return STATUS_FAILED;
    }
    if (model->filter.regions && !region_any_selected(&model->regions)) {
        text_warn("--region: no region is named \"%s\"; `pmushim report --region-table` lists them",
                  model->filter.regions);
        return STATUS_FAILED;
    }
    if (model->filter.events && !model->events.count) {
        text_warn("--event: \"%s\" was not sampled in this run; `pmushim report` shows what was",
                  model->filter.events);
        return STATUS_FAILED;
    }
    return STATUS_OK;
}

int input_load(const struct input *input, unsigned wants, struct model *model)
{
    struct filter filter = input->filter;
    int status = input->until_percent > 0 ? settle_window(input, &filter) : STATUS_OK;
    const struct naming naming = {
        .symfs = input->symfs,
        .inlines = input->inlines ? input->inlines == INLINES_ON : wants & INPUT_WANT_INLINES,
        .lines = wants & INPUT_WANT_LINES,
        .progress = progress_module,
    };

    *model = (struct model){};
    progress_begin("reading the profiles");
    if (status == STATUS_OK)
        status = read_model(input, &filter, model);
    if (status == STATUS_OK)
        status = input_check_matches(model);
    if (status == STATUS_OK && (!(wants & INPUT_WANT_NAMES_OF_WALL) || wall_was_sampled(model)))
        model_name(model, &naming);
    progress_end();
    if (status == STATUS_OK && !(wants & INPUT_SHOWS_NOTES)) {
        warn_of(&model->problems);
        warn_of(&model->notes);
    }
    return status;
}
