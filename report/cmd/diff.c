/* pmushim diff: compares two runs, and can fail a build on a regression. */
#include "report/render/diff.h"

#include "config/span.h"
#include "report/cmd/command.h"
#include "report/cmd/input.h"
#include "report/cmd/output.h"
#include "report/util/text.h"

enum { FLAG_FORMAT = INPUT_FLAGS_END, FLAG_FAIL_ABOVE, FLAG_CHILDREN, FLAG_LIMIT };
enum { DEFAULT_ROWS = 20, REGRESSIONS_SHOWN = 20 };

static const struct diff_format {
    const char *name;
    void (*render)(FILE *out, const struct diff_page *page);
} formats[] = {{"text", render_diff_text}, {"json", render_diff_json}, {"html", render_diff_html}};

struct request {
    struct input input;
    const char *paths[SIDES], *runs[SIDES];
    size_t path_count, run_count;
    const struct diff_format *format;
    const char *output;
    struct render_options options;
    double fail_above; /* percent; negative if it was not given */
};

static int print_help(void)
{
    printf("usage: pmushim diff [OPTIONS] BEFORE AFTER   two output folders, runs or packs\n"
           "       pmushim diff [OPTIONS] [DIR]          the last two runs in one folder\n\n"
           "      --run NAME        give it twice, to choose both runs\n"
           "      --all             merge all the runs on each side\n"
           "      --symfs DIR       look for binaries and debug files under this root first\n"
           "      --format NAME     text, json or html\n"
           "  -o, --output FILE     write there, not to standard output\n"
           "      --children        list totals, which include callees\n"
           "      --limit N         show N functions, or all for 0\n"
           "      --fail-above P    exit 1 if anything grew by more than P%%, beyond noise\n"
           "\nFilters, for both runs:\n%s",
           input_filter_help);
    return STATUS_OK;
}

static int refuse(const char *flag, const char *advice)
{
    text_warn("%s: cannot use \"%s\"; %s", flag, optarg, advice);
    return STATUS_USAGE;
}

static int take_side(const char *list[SIDES], size_t *count, const char *word)
{
    if (*count == SIDES) {
        text_warn("diff compares two runs, so \"%s\" is one too many", word);
        return STATUS_USAGE;
    }
    list[(*count)++] = word;
    return STATUS_OK;
}

static int take_flag(struct request *request, int flag)
{
    struct span text = span_trim(span_of(optarg ? optarg : ""));
    uint64_t rows;

    switch (flag) {
    case 'i':
        return take_side(request->paths, &request->path_count, optarg);
    case INPUT_RUN:
        return take_side(request->runs, &request->run_count, optarg);
    case 'o':
        request->output = optarg;
        return STATUS_OK;
    case FLAG_CHILDREN:
        request->options.columns = COLUMNS_CHILDREN;
        return STATUS_OK;
    case FLAG_LIMIT:
        if (!span_integer(text, 10, &rows))
            return refuse("--limit", "write a number of rows, or 0 for all");
        request->options.limit = rows;
        return STATUS_OK;
    case FLAG_FAIL_ABOVE:
        if (span_take_real(&text, &request->fail_above) &&
            (span_is(span_trim(text), "%") ||
             (!text.size && (request->fail_above >= 1 || request->fail_above == 0))))
            return STATUS_OK;
        return refuse("--fail-above", "write a percentage with its sign, such as 20%");
    case FLAG_FORMAT:
        for (request->format = formats; request->format < formats + COUNT_OF(formats);
             request->format++)
            if (span_is(text, request->format->name))
                return STATUS_OK;
        return refuse("--format", "diff writes text, json or html");
    default:
        return input_flag(&request->input, flag, optarg);
    }
}

static int check_sides(const struct request *request)
{
    if (request->run_count == 1)
        text_warn("--run was given once; give it for both runs, the earlier first");
    else if (request->input.choice.all && (request->run_count || request->path_count < SIDES))
        text_warn("--all merges the runs on each side, so it needs two folders and no --run");
    else
        return STATUS_OK;
    return STATUS_USAGE;
}

static int load_side(const struct request *request, enum side side, struct model *model)
{
    struct input input = request->input;
    bool one_folder = request->path_count < SIDES;

    input.choice.path = request->paths[one_folder ? 0 : side];
    input.choice.run = request->runs[side];
    input.choice.paired = one_folder && !request->run_count;
    input.choice.back = input.choice.paired && side == BEFORE;
    return input_load(&input, INPUT_SHOWS_NOTES, model);
}

static int judge(const struct regressions *regressions, double limit)
{
    if (!regressions->measures) {
        text_warn("--fail-above: the runs have no measure in common; record both the same way, "
                  "and check the filters");
        return STATUS_FAILED;
    }
    for (size_t i = 0; i < regressions->count && i < REGRESSIONS_SHOWN; i++) {
        const struct regression *found = &regressions->at[i];
        text_warn("regression above %g%%: %s%s%s: %s to %s (%s)", limit, found->measure,
                  found->function ? " in " : "", found->function ? found->function : "",
                  diff_amount(found->time, found->change.value[BEFORE]).text,
                  diff_amount(found->time, found->change.value[AFTER]).text,
                  diff_percent(&found->change).text);
    }
    if (regressions->count > REGRESSIONS_SHOWN)
        text_warn("and %zu more; --format json lists them", regressions->count - REGRESSIONS_SHOWN);
    return regressions->count ? STATUS_FAILED : STATUS_OK;
}

static int write_diff(const struct request *request, const struct comparison *comparison)
{
    struct regressions regressions = {};
    struct diff_page page = {comparison, nullptr, request->options};
    struct output output;
    bool paged = request->format == formats && request->options.limit != DEFAULT_ROWS;
    int status = output_open(&output, request->output, paged ? OUTPUT_PAGED : 0U);

    if (status != STATUS_OK)
        return status;
    if (request->fail_above >= 0) {
        regressions = regressions_find(comparison, request->fail_above);
        page.regressions = &regressions;
    }
    page.options.colour = output.colour;
    page.options.width = paged ? 0 : output.width;
    request->format->render(output.file, &page);
    status = output_close(&output);
    if (status == STATUS_OK && page.regressions)
        status = judge(&regressions, request->fail_above);
    free(regressions.at);
    return status;
}

static int compare(const struct request *request)
{
    struct model before = {}, after = {};
    int status = load_side(request, BEFORE, &before);

    if (status == STATUS_OK)
        status = load_side(request, AFTER, &after);
    if (status == STATUS_OK) {
        struct comparison comparison;
        comparison_build(&comparison, &before, &after);
        status = write_diff(request, &comparison);
        comparison_free(&comparison);
    }
    model_free(&before);
    model_free(&after);
    return status;
}

int cmd_diff(int argc, char **argv)
{
    static const struct option flags[] = {
        INPUT_FLAGS,
        {"format", required_argument, nullptr, FLAG_FORMAT},
        {"output", required_argument, nullptr, 'o'},
        {"fail-above", required_argument, nullptr, FLAG_FAIL_ABOVE},
        {"children", no_argument, nullptr, FLAG_CHILDREN},
        {"limit", required_argument, nullptr, FLAG_LIMIT},
        {"help", no_argument, nullptr, 'h'},
        {0}};
    struct request request = {.format = formats, .options.limit = DEFAULT_ROWS, .fail_above = -1};
    int flag, status = STATUS_OK;

    while (status == STATUS_OK &&
           (flag = getopt_long(argc, argv, INPUT_LETTERS "o:h", flags, nullptr)) != -1) {
        if (flag == 'h')
            return print_help();
        status = take_flag(&request, flag);
    }
    for (int i = optind; status == STATUS_OK && i < argc; i++)
        status = take_side(request.paths, &request.path_count, argv[i]);
    if (status == STATUS_OK)
        status = check_sides(&request);
    return status == STATUS_OK ? compare(&request) : status;
}
