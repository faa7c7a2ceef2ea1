#include "report/model/compare.h"

#include <math.h>
#include <string.h>

#include "report/model/table.h"

/* The scheduler charges time in ticks of up to this. */
static const double time_noise_ns = 10e6;

static const char *const side_words[SIDES] = {"before", "after"};

bool change_is_real(const struct change *change)
{
    return fabs(change_difference(change)) > change->noise;
}

/* Samples arrive at worst as a Poisson process, so a weight's variance is the weight times the
 * period. If nothing changed, the mean of the two weights is the best guess at the true one. */
double comparison_noise_factor(const struct compared_event *event)
{
    return NOISE_DEVIATIONS * sqrt((event->period[BEFORE] + event->period[AFTER]) / 2);
}

static struct change sampled_change(uint64_t before, uint64_t after,
                                    const struct compared_event *event)
{
    return (struct change){{before, after},
                           comparison_noise_factor(event) * sqrt((double)before + (double)after)};
}

static struct weight *sides_of(const struct comparison *comparison, size_t function, size_t event)
{
    return &comparison->weights[(function * comparison->events.count + event) * SIDES];
}

struct change comparison_function(const struct comparison *comparison, size_t function,
                                  size_t event, bool total)
{
    const struct weight *sides = sides_of(comparison, function, event);

    return sampled_change(total ? sides[BEFORE].total : sides[BEFORE].self,
                          total ? sides[AFTER].total : sides[AFTER].self,
                          &comparison->events.at[event]);
}

static double mean_period(const struct model *model, const struct sampled_event *event)
{
    double weights = 0, squares = 0;

    VEC_EACH (tally, &model->tallies) {
        if (&model->events.at[tally->event] != event || !tally->samples)
            continue;
        weights += (double)tally->weight;
        squares += (double)tally->weight * (double)tally->weight / tally->samples;
    }
    if (weights > 0)
        return squares / weights;
    return event->flags & EVENT_TIME ? time_noise_ns : fmax((double)event->period, 1);
}

/* An event with no weight was still sampled, unless something prevented that. */
static const struct sampled_event *find_event(const struct model *model, const char *name)
{
    VEC_EACH (event, &model->events)
        if (strcmp(event->name, name) == 0 && (event->weight || !event->cause))
            return event;
    return nullptr;
}

static void pair_event(struct comparison *comparison, const char *name, enum side side)
{
    struct compared_event pair = {.of = {find_event(comparison->models[BEFORE], name),
                                         find_event(comparison->models[AFTER], name)}};

    if (!pair.of[BEFORE] || !pair.of[AFTER]) {
        if (pair.of[side])
            VEC_PUSH(&comparison->notes, memory_printf("%s is left out: it was sampled only %s",
                                                       name, side_words[side]));
        return;
    }
    if (side == AFTER)
        return;

    unsigned differing = pair.of[BEFORE]->flags ^ pair.of[AFTER]->flags;
    if (differing & EVENT_NARROWED && !(pair.of[AFTER]->flags & EVENT_CPU)) {
        VEC_PUSH(&comparison->notes,
                 memory_printf("%s is left out: one run sampled it in user mode only", name));
        return;
    }
    for (enum side each = BEFORE; each < SIDES; each++)
        pair.period[each] = mean_period(comparison->models[each], pair.of[each]);
    VEC_PUSH(&comparison->events, pair);
}

static const struct counter *find_counter(const struct model *model, const char *name)
{
    VEC_EACH (counter, &model->counters)
        if (!counter->pmu && strcmp(counter->name, name) == 0)
            return counter;
    return nullptr;
}

static double counter_noise(const struct compared_counter *pair)
{
    double noise = pair->counter->flags & EVENT_TIME
                       ? time_noise_ns
                       : NOISE_DEVIATIONS * sqrt((double)pair->count[BEFORE].value +
                                                 (double)pair->count[AFTER].value);

    /* A multiplexed count is itself a sample, of turns that last about a tick. */
    for (enum side side = BEFORE; side < SIDES; side++) {
        const struct count *count = &pair->count[side];
        double turns = fmax((double)count->running / time_noise_ns, 1);
        noise += (double)count->value * sqrt((1 - count_running_share(count)) / turns);
    }
    return noise;
}

static void pair_counter(struct comparison *comparison, const struct counter *counter)
{
    struct compared_counter pair = {.counter = counter};

    for (enum side side = BEFORE; side < SIDES; side++) {
        const struct counter *own = find_counter(comparison->models[side], counter->name);
        struct count *count = &pair.count[side];
        if (own)
            *count = count_total(comparison->models[side], own);
        if (!count->counted)
            pair.problem = own ? count_reason(own, count) : "only one run asked for it";
        else if (count->missing && !pair.problem)
            pair.problem = "some threads were not counted";
        pair.change.value[side] = count->value;
    }
    if (!pair.problem && pair.count[BEFORE].narrowed != pair.count[AFTER].narrowed)
        pair.problem = "one run counted it in user mode only";
    pair.change.noise = counter_noise(&pair);
    VEC_PUSH(&comparison->counters, pair);
}

static void note_gaps(struct comparison *comparison, enum side side)
{
    const struct model *model = comparison->models[side];

    if (model->coverage.unfinished || model->coverage.running)
        VEC_PUSH(&comparison->notes,
                 memory_printf("%s: %zu of the processes did not finish", side_words[side],
                               model->coverage.unfinished + model->coverage.running));
    VEC_EACH (line, &model->problems)
        VEC_PUSH(&comparison->notes, memory_printf("%s: %s", side_words[side], *line));
    VEC_EACH (line, &model->notes)
        VEC_PUSH(&comparison->notes, memory_printf("%s: %s", side_words[side], *line));
}

static void weigh_functions(struct comparison *comparison, enum side side)
{
    struct table table;

    table_build_merged(&table, comparison->models[side], comparison->matches[side],
                       comparison->functions.count);
    VEC_EACH (row, &table.rows) {
        for (size_t i = 0; i < comparison->events.count; i++) {
            const struct weight *weight = &row->weights[comparison_event(comparison, i, side)];
            sides_of(comparison, table.frame_numbers[row->frame], i)[side] = *weight;
            comparison->events.at[i].whole.value[side] += weight->self;
        }
    }
    table_free(&table);
}

void comparison_build(struct comparison *comparison, const struct model *before,
                      const struct model *after)
{
    *comparison = (struct comparison){.models = {before, after}};
    for (enum side side = BEFORE; side < SIDES; side++) {
        VEC_EACH (event, &comparison->models[side]->events)
            pair_event(comparison, event->name, side);
        VEC_EACH (counter, &comparison->models[side]->counters)
            if (!counter->pmu && (side == BEFORE || !find_counter(before, counter->name)))
                pair_counter(comparison, counter);
        note_gaps(comparison, side);
    }
    comparison_match_functions(comparison);
    comparison->weights =
        memory_zeroed(comparison->functions.count * comparison->events.count * SIDES,
                      sizeof *comparison->weights);
    for (enum side side = BEFORE; side < SIDES; side++)
        weigh_functions(comparison, side);
    VEC_EACH (event, &comparison->events)
        event->whole = sampled_change(event->whole.value[BEFORE], event->whole.value[AFTER], event);
}

void comparison_free(struct comparison *comparison)
{
    VEC_EACH (note, &comparison->notes)
        free(*note);
    free(comparison->notes.at);
    free(comparison->events.at);
    free(comparison->counters.at);
    free(comparison->functions.at);
    free(comparison->weights);
    free(comparison->matches[BEFORE]);
    free(comparison->matches[AFTER]);
    pool_free(&comparison->names);
}
