#include "report/render/json_peers.h"

#include <jansson.h>
#include <math.h>

#include "config/labels.h"
#include "report/model/jobs.h"

static const char *const time_names[RANK_TIMES] = {"elapsed_ns", "cpu_ns", "work_ns", "mpi_ns"};

static void put_and_release(FILE *out, const char *before, json_t *value)
{
    fputs(before, out);
    json_dumpf(value ? value : json_null(), out, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    json_decref(value);
}

void json_put_peer(FILE *out, const struct peer *peer)
{
    if (peer->job) {
        put_and_release(out, ", \"job\": ", json_string(peer->job));
        put_and_release(out, ", \"rank\": ", json_integer(peer->rank));
    }
    if (!peer->labels)
        return;

    json_t *labels = json_object();
    struct label label;
    for (struct span rest = span_of(peer->labels); labels_next(&rest, &label);)
        json_object_setn_new(labels, label.key.at, label.key.size,
                             json_stringn(label.value.at, label.value.size));
    put_and_release(out, ", \"labels\": ", labels);
}

static json_t *number_of(uint64_t value, double scale, bool is_whole)
{
    return is_whole ? json_integer(llround((double)value * scale))
                    : json_real((double)value * scale);
}

static json_t *spread_of(const struct job *job, const struct spread *spread, double scale,
                         bool is_whole)
{
    if (!spread->count)
        return json_null();
    return json_pack("{sososfsIsIsI}", "min", number_of(spread->min, scale, is_whole), "max",
                     number_of(spread->max, scale, is_whole), "mean",
                     (double)spread->sum * scale / spread->count, "min_rank",
                     (json_int_t)job->ranks.at[spread->at_min].number, "max_rank",
                     (json_int_t)job->ranks.at[spread->at_max].number, "ranks",
                     (json_int_t)spread->count);
}

static bool has_spread(const struct counter *counter)
{
    return !counter->pmu && !(counter->flags & EVENT_MACHINE);
}

static json_t *rank_of(const struct model *model, const struct rank *rank)
{
    json_t *object = json_pack("{sIss}", "rank", (json_int_t)rank->number, "host", rank->host);
    json_t *counters = json_object();

    for (size_t i = 0; i < RANK_TIMES; i++)
        json_object_set_new(object, time_names[i],
                            i < RANK_WORK || rank->samples ? number_of(rank->times[i], 1, true)
                                                           : json_null());
    VEC_EACH (counter, &model->counters) {
        const struct count *count = &rank->counts[counter - model->counters.at];
        if (has_spread(counter))
            json_object_set_new(counters, counter->name,
                                count->counted
                                    ? number_of(count->value, counter->scale, counter->scale == 1)
                                    : json_null());
    }
    json_object_set_new(object, "counters", counters);
    return object;
}

static json_t *function_of(const struct model *model, const struct job *job,
                           const struct function_spread *row)
{
    const struct function *function = &model->functions.at[row->function];
    double scale = model->events.at[model_main_event(model)].flags & EVENT_TIME ? 1e-3 : 1;

    return json_pack("{sssssoso}", "name", function->name, "module",
                     model->modules.at[function->module].name, "self",
                     spread_of(job, &row->self, scale, true), "total",
                     spread_of(job, &row->total, scale, true));
}

static json_t *straggler_of(const struct model *model, const struct job *job,
                            const struct straggler *straggler)
{
    const struct rank *rank = &job->ranks.at[straggler->rank];

    return json_pack(
        "{sIsssssIss?}", "rank", (json_int_t)rank->number, "host", rank->host, "cause",
        straggler->is_delayed ? "delay" : "work", "lag_ns", (json_int_t)straggler->lag_ns,
        "function",
        straggler->function == NO_INDEX ? nullptr : model->functions.at[straggler->function].name);
}

static json_t *job_of(const struct model *model, const struct job *job)
{
    json_t *stragglers = json_array(), *counters = json_object();
    json_t *ranks = json_array(), *functions = json_array();
    json_t *object = json_pack("{sssosIso}", "name", job->name, "size",
                               job->size ? json_integer(job->size) : json_null(), "ranks_checked",
                               (json_int_t)job->judged, "stragglers", stragglers);

    VEC_EACH (straggler, &job->stragglers)
        json_array_append_new(stragglers, straggler_of(model, job, straggler));
    for (size_t i = 0; i < RANK_TIMES; i++)
        json_object_set_new(object, time_names[i],
                            i < RANK_WORK || job->judged ? spread_of(job, &job->times[i], 1, true)
                                                         : json_null());
    VEC_EACH (counter, &model->counters)
        if (has_spread(counter))
            json_object_set_new(counters, counter->name,
                                spread_of(job, &job->counters[counter - model->counters.at],
                                          counter->scale, counter->scale == 1));
    VEC_EACH (row, &job->functions)
        json_array_append_new(functions, function_of(model, job, row));
    VEC_EACH (rank, &job->ranks)
        json_array_append_new(ranks, rank_of(model, rank));
    json_object_set_new(object, "counters", counters);
    json_object_set_new(object, "functions", functions);
    json_object_set_new(object, "ranks", ranks);
    return object;
}

void json_put_jobs(FILE *out, const struct model *model, enum columns columns)
{
    struct job_list jobs;

    jobs_find(&jobs, model, columns == COLUMNS_CHILDREN);
    fputs(",\n \"jobs\": [", out);
    VEC_EACH (job, &jobs)
        put_and_release(out, job == jobs.at ? "\n  " : ",\n  ", job_of(model, job));
    fputc(']', out);
    jobs_free(&jobs);
}
