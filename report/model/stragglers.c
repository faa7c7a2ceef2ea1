#include "report/model/stragglers.h"

#include <math.h>

static const double most_unsampled = 0.2;    /* of a rank's CPU time */
static const double least_extra_work = 0.15; /* of the median's work */
static const double least_lag = 0.05;        /* of the median's sampled time */
static const double least_delay = 0.15;      /* the same, for a rank with no extra work */
static const double least_busy = 0.75;       /* of its life, for a rank that has a core to itself */
/* Standard errors. Among a million equal ranks, chance alone takes hardly one this far. */
static const double sigmas = 5;

static bool can_judge(const struct rank *rank)
{
    return rank->samples &&
           (double)rank->unsampled_ns <= most_unsampled * (double)rank->times[RANK_CPU];
}

static int ascending(const void *left, const void *right)
{
    return ORDER(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* Returns the time that this share of the judged ranks lie below. */
static uint64_t quantile_of(const struct job *job, enum rank_time time, double share)
{
    VEC(uint64_t) values = {};

    VEC_EACH (rank, &job->ranks)
        if (can_judge(rank))
            VEC_PUSH(&values, rank->times[time]);
    VEC_SORT(&values, ascending);

    /* Between two ranks, it takes the one that is less like a straggler. */
    double place = share * ((double)values.count - 1);
    uint64_t value = values.at ? values.at[(size_t)(time == RANK_WORK ? place : ceil(place))] : 0;
    free(values.at);
    return value;
}

/* The error of a time that was found by counting samples. */
static double noise_of(const struct rank *rank, double time)
{
    double period = (double)rank->sampled_ns / (double)rank->samples;

    return sigmas * sqrt(period * fmax(time, period));
}

static double sampled_median(const struct job *job)
{
    return (double)(job->medians[RANK_WORK] + job->medians[RANK_MPI]);
}

static double extra_work(const struct job *job, const struct rank *rank)
{
    double usual = (double)job->medians[RANK_WORK];
    double extra = (double)rank->times[RANK_WORK] - usual;
    double least = fmax(least_extra_work * usual, least_lag * sampled_median(job));

    return extra > fmax(least, noise_of(rank, usual)) ? extra : 0;
}

/* Returns the time in MPI that a rank is held against, or 0 if the filters leave only part of it.
 * Ranks that share cores wait unevenly by the luck of their places, so there a straggler must
 * differ from most of the others, not only from half. */
static uint64_t usual_wait(const struct job *job, const struct filter *filter)
{
    bool has_cores =
        (double)job->medians[RANK_CPU] >= least_busy * (double)job->medians[RANK_ELAPSED];

    if (filter_splits_threads(filter) || filter_has_code(filter))
        return 0;
    return quantile_of(job, RANK_MPI, has_cores ? 0.5 : 0.25);
}

/* A rank that was killed early, or that only sleeps, also waits little, but holds nobody up. */
static double delay(const struct job *job, const struct rank *rank, double usual)
{
    double spared = usual - (double)rank->times[RANK_MPI];
    double least = fmax(fmax(least_delay * sampled_median(job), usual / 2), noise_of(rank, usual));
    bool took_part =
        2 * rank->times[RANK_WORK] >= job->medians[RANK_WORK] &&
        (double)rank->times[RANK_ELAPSED] + spared / 2 >= (double)job->medians[RANK_ELAPSED];

    return took_part && spared > least ? spared : 0;
}

static int worst_first(const void *left, const void *right)
{
    const struct straggler *a = left, *b = right;

    return a->lag_ns != b->lag_ns ? ORDER(b->lag_ns, a->lag_ns) : ORDER(a->rank, b->rank);
}

void stragglers_find(struct job *job, const struct model *model)
{
    for (enum rank_time time = 0; time < RANK_TIMES; time++)
        job->medians[time] = quantile_of(job, time, 0.5);

    double wait = (double)usual_wait(job, &model->filter);
    for (uint32_t i = 0; i < job->ranks.count; i++) {
        const struct rank *rank = &job->ranks.at[i];
        if (!can_judge(rank))
            continue;
        job->judged++;

        double extra = extra_work(job, rank);
        double lag = extra > 0 ? extra : delay(job, rank, wait);
        if (lag > 0)
            VEC_PUSH(&job->stragglers, (struct straggler){i, extra <= 0, (uint64_t)lag, NO_INDEX});
    }
    VEC_SORT(&job->stragglers, worst_first);
}
