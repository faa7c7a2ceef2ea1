#include "report/cmd/report_flags.h"

#include <string.h>

#include "config/span.h"
#include "report/cmd/command.h"
#include "report/model/calls.h"
#include "report/util/text.h"

enum {
    FLAG_FORMAT = INPUT_FLAGS_END,
    FLAG_CHILDREN,
    FLAG_NO_CHILDREN,
    FLAG_STDIO,
    FLAG_REGION_TABLE,
    FLAG_TUI,
    FLAG_LIMIT,
    FLAG_PERCENT_LIMIT,
    FLAG_NO_PAGER
};

static const struct option flags[] = {
    INPUT_FLAGS,
    {"format", required_argument, nullptr, FLAG_FORMAT},
    {"output", required_argument, nullptr, 'o'},
    {"sort", required_argument, nullptr, 's'},
    {"show-nr-samples", no_argument, nullptr, 'n'},
    {"children", no_argument, nullptr, FLAG_CHILDREN},
    {"no-children", no_argument, nullptr, FLAG_NO_CHILDREN},
    {"call-graph", optional_argument, nullptr, 'g'},
    {"inverted", no_argument, nullptr, 'G'},
    {"threads", no_argument, nullptr, 'T'},
    {"region-table", no_argument, nullptr, FLAG_REGION_TABLE},
    {"stdio", no_argument, nullptr, FLAG_STDIO},
    {"tui", no_argument, nullptr, FLAG_TUI},
    {"limit", required_argument, nullptr, FLAG_LIMIT},
    {"percent-limit", required_argument, nullptr, FLAG_PERCENT_LIMIT},
    {"no-pager", no_argument, nullptr, FLAG_NO_PAGER},
    {"help", no_argument, nullptr, 'h'},
    {0},
};

void report_help(void)
{
    printf("usage: pmushim report [OPTIONS] [DIR...]\n\n%s      --format NAME     ",
           input_choice_help);
    for (const struct output_format *format = output_formats; format->name; format++)
        printf("%s%s", format->name, format[1].name ? ", " : "\n");
    printf("  -o, --output FILE     write there, not to standard output\n\nFilters:\n%s\n"
           "Text:\n"
           "  -s, --sort KEYS       any of comm, pid, tid, dso, sym, srcline, rank, job, host,\n"
           "                        labels and region; by default dso,sym\n"
           "  -n, --show-nr-samples add a column of sample counts\n"
           "      --children        sort by total, which includes callees\n"
           "      --no-children     show only self\n"
           "  -g, --call-graph [graph|fractal|none][,PERCENT][,caller|callee]\n"
           "                        draw a tree under each row; by default graph,0.5,caller\n"
           "  -T, --threads         list every thread's counters\n"
           "      --region-table    list every region; with -T, for each thread; also in csv\n"
           "      --limit N         show N rows, or all for 0\n"
           "      --percent-limit P leave out rows below P%%\n"
           "      --stdio           show all rows, as perf does\n"
           "      --tui             browse on a full screen, as in `pmushim top`\n"
           "      --no-pager        write straight to the terminal\n",
           input_filter_help);
}

static int take_format(struct report_request *request, const char *name)
{
    for (request->format = output_formats; request->format->name; request->format++)
        if (span_is(span_of(name), request->format->name))
            return STATUS_OK;
    text_warn("--format: unknown format \"%s\"; `pmushim report --help` lists them", name);
    return STATUS_USAGE;
}

static int take_sort(struct render_options *options, const char *argument)
{
    /* In the order of the KEY_* bits. */
    static const char *const names[SORT_KEYS_MAX] = {
        "comm|command", "pid|process", "tid|thread", "dso|module", "sym|symbol|function",
        "srcline|line", "rank",        "job",        "host|pod",   "labels|label",
        "region"};
    struct span rest = span_of(argument);
    size_t count = 0;

    options->keys = 0;
    do {
        struct span word = span_trim(span_cut(&rest, ","));
        unsigned bit = 0;
        while (bit < SORT_KEYS_MAX && !span_among(word, names[bit]))
            bit++;
        if (bit == SORT_KEYS_MAX) {
            text_warn("--sort: unknown key \"%.*s\"; `pmushim report --help` lists them",
                      SPAN_SHOWN(word));
            return STATUS_USAGE;
        }
        if (!(options->keys & 1U << bit))
            options->sort[count++] = 1U << bit;
        options->keys |= 1U << bit;
    } while (rest.size);
    options->sort[count] = 0;
    return STATUS_OK;
}

static bool read_percent(struct span text, double *percent)
{
    return span_take_real(&text, percent) && (!text.size || span_is(text, "%")) && *percent <= 100;
}

static bool read_graph(struct graph_style *style, const char *argument)
{
    *style = (struct graph_style){.shown = true, .threshold = 0.5};
    for (struct span rest = span_of(argument); rest.size;) {
        struct span word = span_trim(span_cut(&rest, ","));
        if (span_among(word, "graph|fractal|none")) {
            style->shown = !span_is(word, "none");
            style->relative = span_is(word, "fractal");
        } else if (span_among(word, "caller|callee")) {
            style->callee_first = span_is(word, "callee");
        } else if (!span_among(word, "function|percent") &&
                   !read_percent(word, &style->threshold)) {
            return false;
        }
    }
    return true;
}

/* The style is optional, and as in perf it may be the next word. */
static int take_graph(struct graph_style *style, char **argv)
{
    struct graph_style next;

    if (!optarg && argv[optind] && (read_graph(&next, argv[optind]) || strchr(argv[optind], ',')))
        optarg = argv[optind++];
    if (read_graph(style, optarg ? optarg : ""))
        return STATUS_OK;
    text_warn("-g: cannot read \"%s\"; write graph, fractal or none, a percentage, and caller or "
              "callee, such as graph,0.5,caller",
              optarg);
    return STATUS_USAGE;
}

static int take_limit(struct render_options *options, int flag)
{
    struct span text = span_of(optarg);
    uint64_t rows = options->limit;
    bool valid = flag == FLAG_LIMIT ? span_integer(text, 10, &rows)
                                    : read_percent(text, &options->percent_limit);

    options->limit = rows;
    if (!valid)
        text_warn("\"%s\" is not a %s", optarg,
                  flag == FLAG_LIMIT ? "number of rows; write --limit 50"
                                     : "percentage; write --percent-limit 0.5");
    return valid ? STATUS_OK : STATUS_USAGE;
}

/* These are the flags that ask for more than a summary. */
static int take_detail(struct report_request *request, int flag, char **argv)
{
    struct render_options *options = &request->options;

    request->summary = false;
    if (flag == 's')
        return take_sort(options, optarg);
    if (flag == 'g')
        return take_graph(&options->graph, argv);
    if (flag == FLAG_LIMIT || flag == FLAG_PERCENT_LIMIT)
        return take_limit(options, flag);
    if (flag == 'G')
        read_graph(&options->graph, "caller");
    else if (flag != FLAG_STDIO)
        options->columns = flag == FLAG_CHILDREN ? COLUMNS_CHILDREN : COLUMNS_SELF;
    return STATUS_OK;
}

static int take_flag(struct report_request *request, int flag, char **argv)
{
    switch (flag) {
    case FLAG_FORMAT:
        return take_format(request, optarg);
    case 'o':
        request->path = optarg;
        return STATUS_OK;
    case 'n':
        request->options.show_samples = true;
        return STATUS_OK;
    case 'T':
        request->options.all_threads = true;
        return STATUS_OK;
    case FLAG_TUI:
        request->tui = true;
        return STATUS_OK;
    case FLAG_REGION_TABLE:
        request->options.all_regions = true;
        return STATUS_OK;
    case FLAG_NO_PAGER:
        request->no_pager = true;
        return STATUS_OK;
    case 'h':
        request->help = true;
        return STATUS_OK;
    case 's':
    case 'g':
    case 'G':
    case FLAG_CHILDREN:
    case FLAG_NO_CHILDREN:
    case FLAG_STDIO:
    case FLAG_LIMIT:
    case FLAG_PERCENT_LIMIT:
        return take_detail(request, flag, argv);
    default:
        return input_flag(&request->input, flag, optarg);
    }
}

int report_parse(struct report_request *request, int argc, char **argv)
{
    int flag, status = STATUS_OK;

    *request = (struct report_request){
        .format = output_formats,
        .options = {.sort = {KEY_DSO, KEY_SYM}, .keys = KEY_DSO | KEY_SYM},
        .summary = true,
    };
    while (status == STATUS_OK &&
           (flag = getopt_long(argc, argv, INPUT_LETTERS "o:s:ng::GTh", flags, nullptr)) != -1)
        status = take_flag(request, flag, argv);
    if (request->options.graph.shown && request->options.columns == COLUMNS_BOTH)
        request->options.columns = COLUMNS_CHILDREN;
    if (status == STATUS_OK && request->tui &&
        (request->path || request->format != output_formats)) {
        text_warn("--tui draws on the terminal; leave it out to use --format or --output");
        return STATUS_USAGE;
    }
    return status == STATUS_OK ? input_operands(&request->input, argc - optind, argv + optind)
                               : status;
}
