/* pmushim annotate: shows where in a function the samples fell. */
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "config/suggest.h"
#include "report/cmd/command.h"
#include "report/cmd/input.h"
#include "report/cmd/output.h"
#include "report/render/annotation.h"

enum { FLAG_FULL = INPUT_FLAGS_END, FLAG_NO_SOURCE, FLAG_SOURCE_DIR, FLAG_STDIO };
enum { BATCH = 128 }; /* of functions: more would take much memory, and fewer much time */

struct request {
    struct input input;
    const char *symbol, *path, *source_dir;
    bool intel, full, no_source, show_samples;
};

static int print_help(void)
{
    printf("usage: pmushim annotate [OPTIONS] [SYMBOL]\n\n"
           "SYMBOL is a name from the report, or a pattern; by default the hottest function.\n\n%s"
           "  -o, --output FILE     write there, not to standard output\n"
           "  -M, --disassembler-style att|intel\n"
           "  -n, --show-nr-samples add a column of sample counts\n"
           "      --full            show all of a long function, not only what is near samples\n"
           "      --no-source       show only instructions\n"
           "      --source-dir DIR  where the source tree is now\n\nFilters:\n%s",
           input_choice_help, input_filter_help);
    return STATUS_OK;
}

static int take_flag(struct request *request, int flag)
{
    switch (flag) {
    case 'M':
        request->intel = span_is(span_of(optarg), "intel");
        if (request->intel || span_is(span_of(optarg), "att"))
            return STATUS_OK;
        text_warn("-M: unknown style \"%s\"; use att or intel", optarg);
        return STATUS_USAGE;
    case 'o':
        request->path = optarg;
        break;
    case 's':
        request->symbol = optarg;
        break;
    case 'n':
        request->show_samples = true;
        break;
    case FLAG_FULL:
        request->full = true;
        break;
    case FLAG_NO_SOURCE:
        request->no_source = true;
        break;
    case FLAG_SOURCE_DIR:
        request->source_dir = optarg;
        break;
    case FLAG_STDIO:
        break;
    default:
        return input_flag(&request->input, flag, optarg);
    }
    return STATUS_OK;
}

static int explain_absence(const struct model *model, const char *symbol)
{
    struct suggestion suggestion = {.typed = span_of(symbol ? symbol : "")};

    VEC_EACH (function, &model->functions)
        if (symbol && strcmp(function->name, symbol) != 0)
            suggestion_offer(&suggestion, span_of(function->name));
    if (!symbol || model_main_event(model) == NO_INDEX)
        text_warn("no function has samples; `pmushim report` says why");
    else
        text_warn("no samples fell in a function \"%s\"%s; %s", symbol, suggestion.phrase,
                  access(symbol, F_OK) == 0 ? "to name a folder, use -i"
                                            : "`pmushim report --limit 0` lists those with any");
    return STATUS_FAILED;
}

static int write_bodies(const struct request *request, const struct model *model,
                        const struct bodies *bodies)
{
    const struct listing_options options = {request->input.symfs, request->intel};
    struct sources sources = {.symfs = request->input.symfs, .folder = request->source_dir};
    struct output output;
    int status = output_open(&output, request->path, OUTPUT_PAGED);

    if (status != STATUS_OK)
        return status;

    const struct render_options style = {.colour = output.colour,
                                         .show_samples = request->show_samples};
    size_t count = request->symbol || model->filter.symbols ? bodies->list.count : 1;
    struct annotation annotation = {.page = {output.file, model, &style},
                                    .event = &model->events.at[model_main_event(model)],
                                    .sources = request->no_source ? nullptr : &sources,
                                    .full = request->full};
    for (size_t first = 0; first < count && !ferror(output.file); first += BATCH) {
        struct listings listings;
        listings_build(&listings, model, bodies, first, MIN(count - first, BATCH), &options);
        VEC_EACH (listing, &listings.list) {
            fputs(first || listing != listings.list.at ? "\n" : "", output.file);
            annotation.listing = listing;
            render_annotation(&annotation);
        }
        listings_free(&listings);
    }
    sources_free(&sources);
    return output_close(&output);
}

static int annotate(const struct request *request)
{
    struct model model;
    struct bodies bodies = {};
    int status = input_load(&request->input, INPUT_WANT_INLINES | INPUT_WANT_LINES, &model);

    if (status == STATUS_OK) {
        bodies_find(&bodies, &model, model_main_event(&model), request->symbol);
        status = bodies.list.count ? write_bodies(request, &model, &bodies)
                                   : explain_absence(&model, request->symbol);
    }
    bodies_free(&bodies);
    model_free(&model);
    return status;
}

int cmd_annotate(int argc, char **argv)
{
    static const struct option flags[] = {
        INPUT_FLAGS,
        {"output", required_argument, nullptr, 'o'},
        {"symbol", required_argument, nullptr, 's'},
        {"disassembler-style", required_argument, nullptr, 'M'},
        {"show-nr-samples", no_argument, nullptr, 'n'},
        {"full", no_argument, nullptr, FLAG_FULL},
        {"no-source", no_argument, nullptr, FLAG_NO_SOURCE},
        {"source-dir", required_argument, nullptr, FLAG_SOURCE_DIR},
        {"stdio", no_argument, nullptr, FLAG_STDIO},
        {"help", no_argument, nullptr, 'h'},
        {0}};
    struct request request = {};
    int flag;

    while ((flag = getopt_long(argc, argv, INPUT_LETTERS "o:s:M:nh", flags, nullptr)) != -1) {
        if (flag == 'h')
            return print_help();
        if (take_flag(&request, flag) != STATUS_OK)
            return STATUS_USAGE;
    }
    /* The last word is the symbol, and a word before it is the folder. */
    if (optind < argc && !request.symbol)
        request.symbol = argv[--argc];
    if (input_operands(&request.input, argc - optind, argv + optind) != STATUS_OK)
        return STATUS_USAGE;
    return annotate(&request);
}
