#include "report/model/regression.h"

#include <string.h>

#include "config/span.h"

/* Among thousands of small functions, some always look changed. */
static const double least_share_of_run = 0.01;

static void check(struct regressions *found, struct regression candidate, double percent)
{
    const struct change *change = &candidate.change;

    if (change_is_real(change) &&
        change_difference(change) > (double)change->value[BEFORE] * percent / 100)
        VEC_PUSH(found, candidate);
}

/* These say more about what else the machine was doing than about the program. */
static bool follows_the_machine(const struct counter *counter)
{
    return counter->flags & EVENT_DEFAULT &&
           span_among(span_of(counter->name), "context-switches|cpu-migrations");
}

static int largest_first(const void *left, const void *right)
{
    const struct regression *a = left, *b = right;

    return a->own != b->own ? ORDER(b->own, a->own) : strcmp(a->function, b->function);
}

/* Totals stay put when a rebuild inlines a callee. A function that is new may only have been
 * renamed or split off, so its callers answer for it. */
static void check_functions(struct regressions *found, const struct comparison *comparison,
                            size_t index, double percent)
{
    const struct compared_event *event = &comparison->events.at[index];
    size_t first = found->count;

    for (size_t i = 0; i < comparison->functions.count; i++) {
        const struct compared_function *function = &comparison->functions.at[i];
        struct change change = comparison_function(comparison, i, index, true);
        struct change self = comparison_function(comparison, i, index, false);
        if (function->selected && function->module->id.kind == BINARY_FILE &&
            change.value[BEFORE] &&
            change_difference(&change) >= least_share_of_run * (double)event->whole.value[BEFORE])
            check(found,
                  (struct regression){event->of[AFTER]->name, function->name,
                                      event->of[AFTER]->flags & EVENT_TIME, change,
                                      change_difference(&self)},
                  percent);
    }
    if (found->count > first)
        qsort(found->at + first, found->count - first, sizeof *found->at, largest_first);
}

struct regressions regressions_find(const struct comparison *comparison, double percent)
{
    const struct filter *filter = &comparison->models[AFTER]->filter;
    /* Counters know nothing of these filters. */
    bool narrowed = filter_has_code(filter) || filter->events || filter_splits_threads(filter);
    struct regressions found = {};

    VEC_EACH (event, &comparison->events) {
        const struct sampled_event *sampled = event->of[AFTER];
        found.measures += event->whole.value[BEFORE] || event->whole.value[AFTER];
        check(&found,
              (struct regression){sampled->name, nullptr, sampled->flags & EVENT_TIME, event->whole,
                                  0},
              percent);
    }
    VEC_EACH (pair, &comparison->counters) {
        const struct counter *counter = pair->counter;
        if (narrowed || pair->problem || follows_the_machine(counter))
            continue;
        found.measures++;
        check(&found,
              (struct regression){counter->name, nullptr, counter->flags & EVENT_TIME, pair->change,
                                  0},
              percent);
    }
    for (size_t i = 0; i < comparison->events.count; i++)
        check_functions(&found, comparison, i, percent);
    return found;
}
