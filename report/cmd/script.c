/* pmushim script: lists a run's samples as `perf script` does. */
#include "report/render/export/script.h"

#include "config/span.h"
#include "report/cmd/command.h"
#include "report/cmd/input.h"
#include "report/cmd/omissions.h"
#include "report/cmd/output.h"
#include "report/util/text.h"

#define FIELD_NAMES "comm,pid,tid,time,period,event,ip,sym,symoff,dso,srcline" /* as SCRIPT_* */

struct request {
    struct input input;
    struct script_style style;
    const char *path;
};

static int print_help(void)
{
    printf("usage: pmushim script [OPTIONS] [DIR]\n\n%s"
           "  -o, --output FILE     write there, not to standard output\n"
           "  -F, --fields LIST     any of " FIELD_NAMES ";\n"
           "                        +NAME and -NAME change the default: all but pid and srcline\n"
           "  -G, --hide-call-graph one line for each sample\n\nFilters:\n%s",
           input_choice_help, input_filter_help);
    return STATUS_OK;
}

static unsigned field_named(struct span word)
{
    unsigned field = 1;

    for (struct span names = span_of(FIELD_NAMES); names.size; field <<= 1)
        if (span_same(word, span_cut(&names, ",")))
            return field;
    return 0;
}

static int take_fields(unsigned *fields, const char *argument)
{
    struct span rest = span_trim(span_of(argument));

    if (span_find(rest, "+-") != 0)
        *fields = 0;
    do {
        struct span word = span_trim(span_cut(&rest, ","));
        bool removed = !span_take(&word, "+") && span_take(&word, "-");
        unsigned field = field_named(word);
        if (!field) {
            text_warn("--fields: a profile has no \"%.*s\"; choose from " FIELD_NAMES,
                      SPAN_SHOWN(word));
            return STATUS_USAGE;
        }
        *fields = removed ? *fields & ~field : *fields | field;
    } while (rest.size);
    return STATUS_OK;
}

static int write_script(const struct request *request, const struct model *model)
{
    struct output output;
    int status = output_open(&output, request->path, OUTPUT_PAGED);

    if (status != STATUS_OK)
        return status;
    render_script(output.file, model, &request->style);
    return output_close(&output);
}

int cmd_script(int argc, char **argv)
{
    static const struct option flags[] = {INPUT_FLAGS,
                                          {"output", required_argument, nullptr, 'o'},
                                          {"fields", required_argument, nullptr, 'F'},
                                          {"hide-call-graph", no_argument, nullptr, 'G'},
                                          {"help", no_argument, nullptr, 'h'},
                                          {0}};
    struct request request = {.style.fields = SCRIPT_DEFAULT};
    int flag, status = STATUS_OK;

    while (status == STATUS_OK &&
           (flag = getopt_long(argc, argv, INPUT_LETTERS "o:F:Gh", flags, nullptr)) != -1) {
        if (flag == 'h')
            return print_help();
        if (flag == 'o')
            request.path = optarg;
        else if (flag == 'G')
            request.style.leaf_only = true;
        else if (flag == 'F')
            status = take_fields(&request.style.fields, optarg);
        else
            status = input_flag(&request.input, flag, optarg);
    }
    if (status != STATUS_OK || input_operands(&request.input, argc - optind, argv + optind))
        return STATUS_USAGE;

    struct model model;
    unsigned lines = request.style.fields & SCRIPT_SRCLINE ? INPUT_WANT_LINES : 0U;
    /* One line for a sample has no inlined function, though a filter may name one. */
    bool inlines = !request.style.leaf_only || lines || request.input.filter.symbols;
    status = input_load(&request.input, (inlines ? INPUT_WANT_INLINES : 0U) | lines, &model);
    if (status == STATUS_OK) {
        omissions_warn_of_losses(&model);
        omissions_warn_of_unsampled(&model);
        status = write_script(&request, &model);
    }
    model_free(&model);
    return status;
}
