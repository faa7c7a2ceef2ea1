/* Two runs as a page: the same one, with a baseline beside every weight and no timeline. */
#include "report/render/diff.h"
#include "report/render/html/document.h"

static json_t *events_json(const struct comparison *comparison)
{
    json_t *list = json_array();

    VEC_EACH (event, &comparison->events)
        json_array_append_new(list, json_pack("{s:o, s:s, s:f, s:f}", "name",
                                              document_text(event->of[AFTER]->name), "unit",
                                              event->of[AFTER]->flags & EVENT_TIME ? "ns" : "",
                                              "whole", (double)event->whole.value[AFTER], "noise",
                                              comparison_noise_factor(event)));
    return list;
}

static json_t *figures_json(const struct comparison *comparison)
{
    const struct compared_event *event = comparison->events.at;

    if (!event)
        return json_array();

    bool time = event->of[AFTER]->flags & EVENT_TIME;
    return json_pack(
        "[[ss][ss][os]]", "before", diff_amount(time, event->whole.value[BEFORE]).text, "after",
        diff_amount(time, event->whole.value[AFTER]).text,
        document_text(change_is_real(&event->whole) ? event->of[AFTER]->name : "within noise"),
        diff_percent(&event->whole).text);
}

static json_t *notes_json(const struct comparison *comparison)
{
    json_t *list = json_array();

    VEC_EACH (note, &comparison->notes)
        json_array_append_new(list, document_text(*note));
    return list;
}

static void add_stacks(struct document *document, const struct comparison *comparison)
{
    struct call_tree tree;
    size_t done = 0;

    comparison_calls(comparison, &tree);
    document_add_calls(document, &tree, nullptr, SIDES * comparison->events.count);
    for (enum side side = BEFORE; side < SIDES; side++) {
        const struct model *model = comparison->models[side];
        for (size_t i = 0; i < model->tallies.count + model->gaps.count; i++, done++) {
            const struct tally *own = calls_tally(model, i);
            for (size_t event = 0; event < comparison->events.count; event++)
                if (own->weight && own->event == comparison_event(comparison, event, side))
                    document_add_weight(document,
                                        &(struct tally){.node = tree.of_tally[done],
                                                        .event = (uint16_t)(SIDES * event + side),
                                                        .samples = own->samples,
                                                        .weight = own->weight},
                                        0);
        }
    }
    calls_free(&tree);
}

void render_diff_html(FILE *out, const struct diff_page *page)
{
    const struct comparison *comparison = page->comparison;
    char *before = diff_title(comparison->models[BEFORE]);
    char *after = diff_title(comparison->models[AFTER]);
    char *head = memory_printf("From %s, to %s", before, after);
    struct document document;

    document_open(&document, model_title(comparison->models[AFTER]));
    json_object_update_new(document.facts,
                           json_pack("{s:[o], s:o, s:o, s:o, s:o}", "head", document_text(head),
                                     "foot", notes_json(comparison), "figures",
                                     figures_json(comparison), "events", events_json(comparison),
                                     "changes", diff_counters_json(comparison)));
    VEC_EACH (function, &comparison->functions)
        document_add_function(&document, &(struct function){.name = function->name},
                              function->module);
    add_stacks(&document, comparison);
    document_write(&document, out);
    free(head);
    free(after);
    free(before);
}
