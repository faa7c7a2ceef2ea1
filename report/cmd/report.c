/* pmushim report: reads a run and writes it in one of the formats. */
#include "report/cmd/command.h"
#include "report/cmd/omissions.h"
#include "report/cmd/output.h"
#include "report/cmd/report_flags.h"
#include "report/cmd/screen.h"
#include "report/model/table.h"
#include "report/util/text.h"

enum { SUMMARY_ROWS = 20, SUMMARY_MIN_ROWS = 5, SUMMARY_WIDTH = 160 };

static unsigned wants_of(const struct report_request *request)
{
    unsigned flags = request->format->flags;
    bool by_line = request->options.keys & KEY_SRCLINE;

    return (flags & FORMAT_INLINES || request->options.graph.shown ? INPUT_WANT_INLINES : 0U) |
           (flags & FORMAT_LINES || by_line ? INPUT_WANT_LINES : 0U) |
           (flags & FORMAT_NOTES ? INPUT_SHOWS_NOTES : 0U);
}

/* Returns the rows that make the summary fill the screen, from a draft with the fewest. */
static size_t rows_to_fit(const struct report_request *request, const struct model *model,
                          int height)
{
    struct render_options options = request->options;
    char *draft = nullptr;
    size_t size = 0;
    FILE *memory = open_memstream(&draft, &size);
    int spare = height - 2, column = 0; /* leaves the command and the next prompt in view */

    if (!memory)
        return SUMMARY_ROWS;
    options.limit = SUMMARY_MIN_ROWS;
    options.colour = false;
    request->format->render(memory, model, &options);
    fclose(memory);
    for (size_t i = 0; i < size; i++) {
        column = draft[i] == '\n' || column == options.width ? 0 : column + 1;
        spare -= !column;
    }
    free(draft);
    return SUMMARY_MIN_ROWS + (size_t)(spare > 0 ? spare : 0);
}

static int write_report(struct report_request *request, const struct model *model)
{
    unsigned flags = request->format->flags;
    bool paged =
        flags & FORMAT_PAGED && !request->no_pager &&
        (!request->summary || request->options.all_threads || request->options.all_regions);
    struct table table = {};
    struct output output;
    int status =
        output_open(&output, request->path,
                    (paged ? OUTPUT_PAGED : 0U) | (flags & FORMAT_BINARY ? OUTPUT_BINARY : 0U));

    if (status != STATUS_OK)
        return status;
    request->options.colour = output.colour;
    if (request->summary && flags & FORMAT_PAGED) {
        request->options.table = &table;
        request->options.width = output.width ? output.width : SUMMARY_WIDTH;
        request->options.limit =
            output.height ? rows_to_fit(request, model, output.height) : SUMMARY_ROWS;
    }

    bool rendered = request->format->render(output.file, model, &request->options) == 0;
    request->options.table = nullptr;
    table_free(&table);
    status = output_close(&output);
    return rendered ? status : STATUS_FAILED;
}

/* A format that has no place for the coverage lines must not pass for whole. */
static void warn_of_omissions(const struct report_request *request, const struct model *model)
{
    uint32_t event = model_main_event(model);

    if (request->format->flags & FORMAT_NOTES)
        return;
    omissions_warn_of_losses(model);
    if (request->format->flags & FORMAT_BINARY)
        omissions_warn_of_unsampled(model);
    if (!(request->format->flags & FORMAT_ONE_EVENT))
        return;
    if (event == NO_INDEX)
        text_warn("there are no samples; the text report says why");
    else if (model->events.count > 1)
        text_warn("%s shows one event, here %s; choose another with --event", request->format->name,
                  model->events.at[event].name);
}

int cmd_report(int argc, char **argv)
{
    struct report_request request;
    struct model model;
    int status = report_parse(&request, argc, argv);

    if (request.help)
        report_help();
    if (status != STATUS_OK || request.help)
        return status;

    const char *obstacle = request.tui ? screen_obstacle() : nullptr;
    if (obstacle)
        text_warn("--tui: %s, so here is the text report", obstacle);
    status = input_load(&request.input, wants_of(&request), &model);
    if (status == STATUS_OK && request.tui && !obstacle) {
        screen_browse(&model, request.options.columns == COLUMNS_CHILDREN);
    } else if (status == STATUS_OK) {
        warn_of_omissions(&request, &model);
        status = write_report(&request, &model);
    }
    model_free(&model);
    return status;
}
