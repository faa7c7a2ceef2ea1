#include "report/model/rank_weights.h"

#include "report/model/activity.h"
#include "report/model/store.h"

struct call_state {
    uint64_t total;
    uint8_t activity;  /* enum activity */
    bool is_outermost; /* no caller is the same function */
    bool is_reached;
};

struct survey {
    struct rank_weights *weights;
    uint32_t *open;      /* for each function, how many of its calls the walk is inside */
    uint8_t *activities; /* for each function */
};

static void enter_call(void *context, uint32_t call)
{
    const struct survey *survey = context;
    const struct rank_weights *weights = survey->weights;
    uint32_t function = calls_function(&weights->tree, weights->model, call);
    const struct call_state *parent = &weights->calls[weights->tree.calls.at[call].parent];

    weights->calls[call].is_outermost = survey->open[function]++ == 0;
    weights->calls[call].activity =
        (uint8_t)activity_within(parent->activity, survey->activities[function]);
}

static void leave_call(void *context, uint32_t call)
{
    const struct survey *survey = context;

    survey->open[calls_function(&survey->weights->tree, survey->weights->model, call)]--;
}

static uint32_t process_of(const struct model *model, const struct tally *tally)
{
    return model->threads.at[tally->thread].process;
}

/* Time that is missing for no recorded cause is mostly that of a rank which yields as it waits. */
static bool may_hide_work(const struct model *model, const struct tally *gap)
{
    uint64_t mark = model->locations.at[model->nodes.at[gap->node].location].address;

    return mark == MARK_GAP_LOST || mark == MARK_GAP_OVERFLOW || mark == MARK_GAP_UNSEEN ||
           (mark >= MARK_GAP_NO_SOURCE && mark <= MARK_GAP_NO_SOURCE + CAUSES);
}

/* A counting sort. */
static void order_tallies(struct rank_weights *weights)
{
    const struct model *model = weights->model;
    uint32_t *ends = weights->ends = memory_zeroed(model->processes.count + 1, sizeof *ends);

    weights->tallies = memory_zeroed(model->tallies.count, sizeof *weights->tallies);
    VEC_EACH (tally, &model->tallies)
        ends[process_of(model, tally) + 1]++;
    for (size_t i = 1; i < model->processes.count; i++)
        ends[i] += ends[i - 1];
    VEC_EACH (tally, &model->tallies)
        weights->tallies[ends[process_of(model, tally)]++] = (uint32_t)(tally - model->tallies.at);
}

void rank_weights_open(struct rank_weights *weights, const struct model *model)
{
    struct survey survey = {weights, memory_zeroed(model->functions.count, sizeof *survey.open),
                            activities_find(model)};

    *weights = (struct rank_weights){
        .model = model,
        .functions = memory_zeroed(model->functions.count, sizeof *weights->functions),
        .gaps = memory_zeroed(model->processes.count, sizeof *weights->gaps),
    };
    calls_build(&weights->tree, model, 0, false);
    weights->calls = memory_zeroed(weights->tree.calls.count, sizeof *weights->calls);
    calls_visit(&weights->tree, enter_call, leave_call, &survey);
    free(survey.open);
    free(survey.activities);
    order_tallies(weights);
    VEC_EACH (gap, &model->gaps)
        weights->gaps[process_of(model, gap)] += may_hide_work(model, gap) ? gap->weight : 0;
}

void rank_weights_close(struct rank_weights *weights)
{
    calls_free(&weights->tree);
    free(weights->seen.at);
    free(weights->functions);
    free(weights->calls);
    free(weights->reached.at);
    free(weights->tallies);
    free(weights->ends);
    free(weights->gaps);
}

static uint32_t first_of(const struct rank_weights *weights, uint32_t process)
{
    return process ? weights->ends[process - 1] : 0;
}

static void reach(struct rank_weights *weights, uint32_t call)
{
    size_t first = weights->reached.count;

    for (; call && !weights->calls[call].is_reached; call = weights->tree.calls.at[call].parent) {
        weights->calls[call].is_reached = true;
        VEC_PUSH(&weights->reached, call);
    }
    for (size_t last = weights->reached.count; first + 1 < last; first++) {
        uint32_t inner = weights->reached.at[first];
        weights->reached.at[first] = weights->reached.at[--last];
        weights->reached.at[last] = inner;
    }
}

static void add_tally(struct rank_weights *weights, const struct tally *tally)
{
    uint32_t call = weights->tree.of_node[tally->node];
    uint32_t function = calls_function(&weights->tree, weights->model, call);

    reach(weights, call);
    weights->calls[call].total += tally->weight;
    if (weights->model->functions.at[function].selected)
        weights->functions[function].self += tally->weight;
}

static void carry_totals_up(struct rank_weights *weights)
{
    while (weights->reached.count) {
        uint32_t call = weights->reached.at[--weights->reached.count];
        uint32_t function = calls_function(&weights->tree, weights->model, call);
        struct call_state *state = &weights->calls[call];
        if (state->is_outermost && weights->model->functions.at[function].selected) {
            if (!weights->functions[function].total)
                VEC_PUSH(&weights->seen, function);
            weights->functions[function].total += state->total;
        }
        weights->calls[weights->tree.calls.at[call].parent].total += state->total;
        state->total = 0;
        state->is_reached = false;
    }
}

void rank_weights_sum(struct rank_weights *weights, const struct rank *rank)
{
    const struct model *model = weights->model;
    uint32_t event = model_main_event(model);

    VEC_EACH (function, &weights->seen)
        weights->functions[*function] = (struct weight){};
    weights->seen.count = 0;
    VEC_EACH (process, &rank->processes) {
        for (uint32_t i = first_of(weights, *process); i < weights->ends[*process]; i++) {
            const struct tally *tally = &model->tallies.at[weights->tallies[i]];
            if (tally->event == event && tally->weight)
                add_tally(weights, tally);
        }
    }
    carry_totals_up(weights);
}

void rank_weights_split_time(const struct rank_weights *weights, struct rank *rank)
{
    const struct model *model = weights->model;

    VEC_EACH (process, &rank->processes) {
        rank->unsampled_ns += weights->gaps[*process];
        for (uint32_t i = first_of(weights, *process); i < weights->ends[*process]; i++) {
            const struct tally *tally = &model->tallies.at[weights->tallies[i]];
            /* Kernel time that was not sampled has no stack, and may be either. */
            if (tally->event != model->cpu_event || !tally->samples)
                continue;

            enum activity activity = weights->calls[weights->tree.of_node[tally->node]].activity;
            rank->samples += tally->samples;
            rank->sampled_ns += tally->weight;
            rank->times[RANK_WORK] += activity == ACTIVITY_WORK ? tally->weight : 0;
            rank->times[RANK_MPI] += activity == ACTIVITY_MPI ? tally->weight : 0;
        }
    }
}
