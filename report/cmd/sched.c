/* pmushim sched: how the scheduler treated each thread. */
#include <string.h>

#include "config/span.h"
#include "report/cmd/child.h"
#include "report/cmd/command.h"
#include "report/cmd/input.h"
#include "report/cmd/output.h"
#include "report/model/wall.h"
#include "report/render/sched/sched.h"

enum { FLAG_FORMAT = INPUT_FLAGS_END, FLAG_LIMIT, FLAG_WAITS };
enum { USUAL_ROWS = 20, USUAL_WAITS = 10, VIEW_PARTS = 3 };

static const struct view {
    const char *name;
    void (*parts[VIEW_PARTS])(const struct page *page, const struct schedule *schedule);
} views[] =
    {
        {"", {sched_put_table, sched_put_waits, sched_put_map}},
        {"latency", {sched_put_table, sched_put_waits}},
        {"map", {sched_put_map}},
        {"timehist", {sched_put_history}},
},
  json_view = {"", {sched_put_json}};

struct request {
    const struct view *view;
    struct input input;
    const char *path;
    enum schedule_column sort;
    uint64_t rows, waits;
    bool help;
};

static void print_help(void)
{
    printf(
        "usage: pmushim sched [latency|map|timehist] [OPTIONS] [DIR]\n"
        "       pmushim sched [latency|map|timehist] [OPTIONS] -- COMMAND [ARGUMENTS]\n"
        "       pmushim sched record [OPTIONS OF record] [--] COMMAND [ARGUMENTS]\n\n"
        "Shows each thread's run time, queue delay, switches and migrations, and any CPU limit.\n"
        "With a command, or after `sched record`, also the longest waits and a timeline.\n"
        "latency leaves out the timeline, map shows only it, and timehist lists every switch.\n\n%s"
        "      --format NAME     text or json\n"
        "  -o, --output FILE     write there, not to standard output\n"
        "  -s, --sort COLUMN     elapsed, run, delay, blocked, voluntary, forced, migrations or\n"
        "                        max; by default delay\n"
        "      --limit N         show N threads, or all for 0; by default %d\n"
        "      --waits N         show the N longest waits; by default %d\n\n"
        "Filters:\n"
        "      --pid, --tid, --comms, --rank, --host\n"
        "                        only some threads, as in `pmushim report`\n"
        "      --time FROM,TO    only the waits and the timeline of this part of the run\n",
        input_choice_help, USUAL_ROWS, USUAL_WAITS);
}

static int take_sort(struct request *request)
{
    for (request->sort = 0; request->sort < SCHEDULE_COLUMNS; request->sort++)
        if (span_among(span_of(optarg), sched_columns[request->sort].key))
            return STATUS_OK;
    text_warn("--sort: unknown column \"%s\"; `pmushim sched --help` lists them", optarg);
    return STATUS_USAGE;
}

static int take_flag(struct request *request, int flag)
{
    switch (flag) {
    case 'h':
        request->help = true;
        return STATUS_OK;
    case 'o':
        request->path = optarg;
        return STATUS_OK;
    case 's':
        return take_sort(request);
    case FLAG_FORMAT:
        if (span_is(span_of(optarg), "json") && request->view->parts[0] == sched_put_table)
            request->view = &json_view;
        else if (!span_is(span_of(optarg), "text"))
            break;
        return STATUS_OK;
    case FLAG_LIMIT:
    case FLAG_WAITS:
        if (span_integer(span_of(optarg), 10,
                         flag == FLAG_LIMIT ? &request->rows : &request->waits))
            return STATUS_OK;
        text_warn("\"%s\" is not a number of rows; write one such as 50", optarg);
        return STATUS_USAGE;
    default:
        return input_flag(&request->input, flag, optarg);
    }
    text_warn("--format: cannot write \"%s\"; use text, or without map and timehist, json", optarg);
    return STATUS_USAGE;
}

static int parse(struct request *request, int argc, char **argv)
{
    static const struct option flags[] = {
        INPUT_FLAGS,
        {"format", required_argument, nullptr, FLAG_FORMAT},
        {"output", required_argument, nullptr, 'o'},
        {"sort", required_argument, nullptr, 's'},
        {"limit", required_argument, nullptr, FLAG_LIMIT},
        {"waits", required_argument, nullptr, FLAG_WAITS},
        {"help", no_argument, nullptr, 'h'},
        {0},
    };
    int flag, status = STATUS_OK;

    *request =
        (struct request){views, .sort = COLUMN_DELAY, .rows = USUAL_ROWS, .waits = USUAL_WAITS};
    for (size_t i = 1; argc > 1 && i < COUNT_OF(views); i++)
        if (strcmp(argv[1], views[i].name) == 0)
            request->view = &views[i];
    optind = request->view == views ? 1 : 2;
    while (status == STATUS_OK &&
           (flag = getopt_long(argc, argv, INPUT_LETTERS "o:s:h", flags, nullptr)) != -1)
        status = take_flag(request, flag);
    return status == STATUS_OK ? input_operands(&request->input, argc - optind, argv + optind)
                               : status;
}

static int write_view(const struct request *request, const struct model *model,
                      const struct schedule *schedule)
{
    const struct view *view = request->view;
    bool is_history = view->parts[0] == sched_put_history;
    struct output output;

    if (!schedule->switched &&
        (is_history || (view->parts[0] == sched_put_map && !wall_was_sampled(model)))) {
        text_warn("sched %s needs context switches: %s", view->name,
                  sched_why_no_switches(schedule));
        return STATUS_FAILED;
    }
    int status =
        output_open(&output, request->path, is_history || !request->rows ? OUTPUT_PAGED : 0);
    const struct render_options options = {
        .limit = request->rows, .width = output.width, .colour = output.colour};
    for (size_t i = 0; status == STATUS_OK && i < VIEW_PARTS && view->parts[i]; i++)
        view->parts[i](&(struct page){output.file, model, &options}, schedule);
    return status == STATUS_OK ? output_close(&output) : status;
}

static int show(const struct request *request)
{
    struct model model;
    struct schedule schedule;
    int status = input_load(&request->input, INPUT_WANT_NAMES_OF_WALL, &model);

    if (status == STATUS_OK) {
        schedule_build(&schedule, &model, request->waits);
        schedule_sort(&schedule, request->sort);
        status = write_view(request, &model, &schedule);
        schedule_free(&schedule);
    }
    model_free(&model);
    return status;
}

/* Returns the words of `pmushim record` with ours and then these, for free(). */
static char **record_words(const char *const *ours, char **rest, int *count)
{
    static const char *const always[] = {"/proc/self/exe", "record", "--sched", "--sample=cpu,wall",
                                         nullptr};
    const char *const *lists[] = {always, ours, (const char *const *)rest};
    VEC(char *) words = {};

    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (const char *const *word = lists[i]; word && *word; word++)
            VEC_PUSH(&words, (char *)*word);
    *count = (int)words.count;
    VEC_PUSH(&words, nullptr);
    return words.at;
}

static int record_and_show(const struct request *request, char **command)
{
    const char *const ours[] = {"--quiet", "--output", input_path(&request->input), "--", nullptr};
    struct child child;
    int count;
    char **words = record_words(ours, command, &count);
    bool is_started = child_start(&child, words);

    free(words);
    if (!is_started)
        return child.status;
    child_wait(&child, NO_DEADLINE);
    /* A command that never ran leaves an older run to be the newest. */
    int status =
        !command[0] || child.status == 126 || child.status == 127 ? STATUS_OK : show(request);
    return child.status ? child_pass_status(&child) : status;
}

int cmd_sched(int argc, char **argv)
{
    struct request request;
    int count = 1, status;

    if (argc > 1 && strcmp(argv[1], "record") == 0) {
        char **words = record_words(nullptr, argv + 2, &count);
        status = cmd_record(count - 1, words + 1);
        free(words);
        return status;
    }
    while (count < argc && strcmp(argv[count], "--") != 0)
        count++;
    status = parse(&request, count, argv);
    if (request.help)
        print_help();
    if (status != STATUS_OK || request.help)
        return status;
    return count < argc ? record_and_show(&request, argv + count + 1) : show(&request);
}
