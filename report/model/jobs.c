#include "report/model/jobs.h"

#include "report/model/rank_weights.h"
#include "report/model/stragglers.h"

static void gather_ranks(struct job_list *jobs, const struct model *model)
{
    struct map job_places = {}, rank_places = {};

    VEC_EACH (process, &model->processes) {
        const struct peer *peer = &process->peer;
        if (!peer->job)
            continue;

        uint32_t index = map_intern(&job_places, (uintptr_t)peer->job, (uint32_t)jobs->count);
        if (!jobs->at || index == jobs->count)
            VEC_PUSH(jobs, (struct job){.name = peer->job, .size = peer->size});

        struct job *job = &jobs->at[index];
        uint32_t place =
            map_intern(&rank_places, map_pair(index, peer->rank), (uint32_t)job->ranks.count);
        if (!job->ranks.at || place == job->ranks.count)
            VEC_PUSH(&job->ranks, (struct rank){.number = peer->rank, .host = process->host});
        VEC_PUSH(&job->ranks.at[place].processes, (uint32_t)(process - model->processes.at));
    }
    map_free(&job_places);
    map_free(&rank_places);
}

static void count_rank(struct rank *rank, const struct model *model)
{
    uint64_t started = UINT64_MAX, ended = 0;

    rank->counts = memory_zeroed(model->counters.count, sizeof *rank->counts);
    VEC_EACH (index, &rank->processes) {
        const struct process *process = &model->processes.at[*index];
        started = process->started < started ? process->started : started;
        ended = process->ended > ended ? process->ended : ended;
        for (size_t i = 0; i < process->thread_count; i++) {
            const struct thread *thread = &model->threads.at[process->first_thread + i];
            rank->times[RANK_CPU] += thread->usage.value[USAGE_CPU_NS];
            for (size_t k = 0; k < model->counters.count; k++)
                if (!(model->counters.at[k].flags & EVENT_MACHINE))
                    count_add_thread(&rank->counts[k], model, &model->counters.at[k], thread);
        }
    }
    rank->times[RANK_ELAPSED] = ended > started ? ended - started : 0;
}

/* Counts 0 for the ranks before this place that have not been added. */
static void pad(struct spread *spread, uint32_t place)
{
    if (spread->count < place) {
        spread_add(spread, spread->count, 0);
        spread->count = place;
    }
}

static void add_functions(struct job *job, uint32_t place, const struct rank_weights *weights,
                          struct map *rows)
{
    VEC_EACH (function, &weights->seen) {
        uint32_t index = map_intern(rows, *function, (uint32_t)job->functions.count);
        if (!job->functions.at || index == job->functions.count)
            VEC_PUSH(&job->functions, (struct function_spread){.function = *function});

        struct function_spread *row = &job->functions.at[index];
        pad(&row->self, place);
        pad(&row->total, place);
        spread_add(&row->self, place, weights->functions[*function].self);
        spread_add(&row->total, place, weights->functions[*function].total);
    }
}

static void add_rank(struct job *job, uint32_t place, struct rank_weights *weights,
                     struct map *rows)
{
    const struct model *model = weights->model;
    struct rank *rank = &job->ranks.at[place];

    count_rank(rank, model);
    rank_weights_split_time(weights, rank);
    for (size_t i = 0; i < RANK_TIMES; i++)
        spread_add(&job->times[i], place, rank->times[i]);
    for (size_t i = 0; i < model->counters.count; i++)
        if (rank->counts[i].counted)
            spread_add(&job->counters[i], place, rank->counts[i].value);
    rank_weights_sum(weights, rank);
    add_functions(job, place, weights, rows);
}

static void find_cause(struct straggler *straggler, const struct job *job,
                       struct rank_weights *weights, const struct map *rows)
{
    uint64_t most = 0;

    if (straggler->is_delayed)
        return;
    rank_weights_sum(weights, &job->ranks.at[straggler->rank]);
    VEC_EACH (function, &weights->seen) {
        uint64_t mean = spread_mean(&job->functions.at[map_find(rows, *function)].self);
        uint64_t self = weights->functions[*function].self;
        if (self > mean + most) {
            most = self - mean;
            straggler->function = *function;
        }
    }
}

static int by_number(const void *left, const void *right)
{
    return ORDER(((const struct rank *)left)->number, ((const struct rank *)right)->number);
}

static void compare_ranks(struct job *job, struct rank_weights *weights)
{
    struct map rows = {}, hosts = {};

    VEC_SORT(&job->ranks, by_number);
    job->counters = memory_zeroed(weights->model->counters.count, sizeof *job->counters);
    for (uint32_t i = 0; i < job->ranks.count; i++) {
        add_rank(job, i, weights, &rows);
        map_intern(&hosts, (uintptr_t)job->ranks.at[i].host, 0);
    }
    job->hosts = hosts.count;
    VEC_EACH (row, &job->functions) {
        pad(&row->self, (uint32_t)job->ranks.count);
        pad(&row->total, (uint32_t)job->ranks.count);
    }
    stragglers_find(job, weights->model);
    VEC_EACH (straggler, &job->stragglers)
        find_cause(straggler, job, weights, &rows);
    map_free(&rows);
    map_free(&hosts);
}

static int most_self_first(const void *left, const void *right)
{
    const struct function_spread *a = left, *b = right;
    int order = ORDER(b->self.sum, a->self.sum);

    order = order ? order : ORDER(b->total.sum, a->total.sum);
    return order ? order : ORDER(a->function, b->function);
}

static int most_total_first(const void *left, const void *right)
{
    const struct function_spread *a = left, *b = right;
    int order = ORDER(b->total.sum, a->total.sum);

    return order ? order : most_self_first(left, right);
}

static int busiest_first(const void *left, const void *right)
{
    const struct job *a = left, *b = right;
    int order = ORDER(b->times[RANK_CPU].sum, a->times[RANK_CPU].sum);

    return order ? order : ORDER(a->ranks.at->processes.at[0], b->ranks.at->processes.at[0]);
}

void jobs_find(struct job_list *jobs, const struct model *model, bool by_total)
{
    struct rank_weights weights;

    *jobs = (struct job_list){};
    gather_ranks(jobs, model);
    if (!jobs->count)
        return;
    rank_weights_open(&weights, model);
    VEC_EACH (job, jobs) {
        compare_ranks(job, &weights);
        VEC_SORT(&job->functions, by_total ? most_total_first : most_self_first);
    }
    rank_weights_close(&weights);
    VEC_SORT(jobs, busiest_first);
}

void jobs_free(struct job_list *jobs)
{
    VEC_EACH (job, jobs) {
        VEC_EACH (rank, &job->ranks) {
            free(rank->processes.at);
            free(rank->counts);
        }
        free(job->ranks.at);
        free(job->counters);
        free(job->functions.at);
        free(job->stragglers.at);
    }
    free(jobs->at);
    *jobs = (struct job_list){};
}
