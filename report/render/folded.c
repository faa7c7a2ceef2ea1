/* One line for each stack: root;...;leaf WEIGHT. */
#include "config/span.h"
#include "report/model/calls.h"
#include "report/render/render.h"
#include "report/util/text.h"

struct folder {
    FILE *out;
    const struct model *model;
    struct call_tree tree;
    uint32_t event;
    uint64_t *weights;  /* each call's own */
    struct span *names; /* of the functions */
    VEC(char) stack;
    uint64_t written; /* the weight so far; rounding it, not each line, keeps the sum exact */
};

static struct span name_of(const struct folder *folder, uint32_t call)
{
    return folder->names[calls_function(&folder->tree, folder->model, call)];
}

static void enter(void *context, uint32_t call)
{
    struct folder *folder = context;
    const struct sampled_event *event = &folder->model->events.at[folder->event];
    uint64_t before = model_folded_weight(event, folder->written);
    struct span name = name_of(folder, call);

    VEC_APPEND(&folder->stack, name.at, name.size);
    VEC_PUSH(&folder->stack, ' ');
    folder->written += folder->weights[call];

    uint64_t weight = model_folded_weight(event, folder->written) - before;
    if (weight) {
        fwrite(folder->stack.at, 1, folder->stack.count, folder->out);
        text_put_number(folder->out, weight, 0, ' ');
        fputc('\n', folder->out);
    }
    folder->stack.at[folder->stack.count - 1] = ';';
}

static void leave(void *context, uint32_t call)
{
    struct folder *folder = context;

    folder->stack.count -= name_of(folder, call).size + 1;
}

int render_folded(FILE *out, const struct model *model, const struct render_options *)
{
    struct folder folder = {.out = out, .model = model, .event = model_main_event(model)};

    if (folder.event == NO_INDEX)
        return 0;
    folder.names = memory_zeroed(model->functions.count, sizeof *folder.names);
    for (size_t i = 0; i < model->functions.count; i++)
        folder.names[i] = span_of(text_plain(model->functions.at[i].name, ";"));
    calls_build(&folder.tree, model, 0, false);
    folder.weights = calls_weigh(&folder.tree, model, folder.event, false);
    calls_visit(&folder.tree, enter, leave, &folder);
    calls_free(&folder.tree);
    for (size_t i = 0; i < model->functions.count; i++)
        free((char *)folder.names[i].at);
    free(folder.weights);
    free(folder.names);
    free(folder.stack.at);
    return 0;
}
