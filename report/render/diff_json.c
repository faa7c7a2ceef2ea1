/* A comparison as JSON. As in a report, sampled times are microseconds and counted ones are ns. */
#include "report/render/diff.h"

static json_t *change_json(const struct change *change, double scale)
{
    return json_pack("{s:f, s:f, s:f, s:f, s:b}", "before", (double)change->value[BEFORE] * scale,
                     "after", (double)change->value[AFTER] * scale, "change",
                     change_difference(change) * scale, "noise", change->noise * scale,
                     "beyond_noise", change_is_real(change));
}

static json_t *counter_json(const struct compared_counter *pair)
{
    const struct counter *counter = pair->counter;
    json_t *object = json_pack("{s:s, s:s}", "name", counter->name, "unit",
                               counter->flags & EVENT_TIME ? "ns" : counter->unit);

    json_object_update_new(object, change_json(&pair->change, counter->scale));
    if (!pair->problem)
        return object;
    json_object_update_new(object, json_pack("{s:n, s:n, s:n, s:s}", "change", "noise",
                                             "beyond_noise", "reason", pair->problem));
    for (enum side side = BEFORE; side < SIDES; side++)
        if (!pair->count[side].counted)
            json_object_set_new(object, side == BEFORE ? "before" : "after", json_null());
    return object;
}

json_t *diff_counters_json(const struct comparison *comparison)
{
    json_t *list = json_array();

    VEC_EACH (pair, &comparison->counters)
        json_array_append_new(list, counter_json(pair));
    return list;
}

static json_t *event_json(const struct comparison *comparison, size_t index)
{
    const struct compared_event *event = &comparison->events.at[index];
    bool time = event->of[AFTER]->flags & EVENT_TIME;
    double scale = time ? 1e-3 : 1;
    struct diff_rows rows = diff_rows_of(comparison, index, true);
    json_t *functions = json_array();

    VEC_EACH (row, &rows) {
        const struct compared_function *function = &comparison->functions.at[row->function];
        struct change self = comparison_function(comparison, row->function, index, false);
        json_array_append_new(functions,
                              json_pack("{s:s, s:s, s:o, s:o}", "name", function->name, "module",
                                        function->module->name, "self", change_json(&self, scale),
                                        "total", change_json(&row->change, scale)));
    }
    free(rows.at);
    return json_pack("{s:s, s:s, s:o, s:o}", "name", event->of[AFTER]->name, "unit",
                     time ? "us" : "count", "total", change_json(&event->whole, scale), "functions",
                     functions);
}

static json_t *regressions_json(const struct regressions *regressions)
{
    json_t *list = json_array();

    VEC_EACH (found, regressions)
        json_array_append_new(
            list, json_pack("{s:s, s:s?}", "measure", found->measure, "function", found->function));
    return list;
}

void render_diff_json(FILE *out, const struct diff_page *page)
{
    const struct comparison *comparison = page->comparison;
    json_t *events = json_array(), *notes = json_array();

    for (size_t i = 0; i < comparison->events.count; i++)
        json_array_append_new(events, event_json(comparison, i));
    VEC_EACH (note, &comparison->notes)
        json_array_append_new(notes, json_string(*note));

    json_t *whole = json_pack("{s:o, s:o*, s:o, s:o}", "notes", notes, "regressions",
                              page->regressions ? regressions_json(page->regressions) : nullptr,
                              "counters", diff_counters_json(comparison), "events", events);
    json_dumpf(whole, out, JSON_REAL_PRECISION(15));
    fputc('\n', out);
    json_decref(whole);
}
