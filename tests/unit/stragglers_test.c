/* The spread of functions over ranks, and who is called a straggler. */
#include <stdio.h>
#include <string.h>

#include "report/model/jobs.h"
#include "tests/unit/report_checks.h"

enum { MPI = BUILT_SHIM + 1, OPENMP, LIBC, MAIN = 1, SOLVE, RANKS_MAX = 512 };

/* Milliseconds, each one sample. */
struct made_rank {
    uint64_t work, mpi, elapsed, openmp, lost;
};

static struct builder built[RANKS_MAX];
static struct model model;
static struct job_list jobs;

static void add_samples(struct builder *builder, uint64_t count, const struct built_frame *frames,
                        size_t depth)
{
    for (uint64_t i = 0; i < count; i++)
        builder_sample(builder, BUILT_CPU, MS, 0, frames, depth);
}

static void build_rank(uint32_t number, const struct made_rank *rank)
{
    struct builder *builder = &built[number];
    char text[16];

    builder_begin(builder, 100 + number, "app");
    snprintf(text, sizeof text, "%u", number);
    builder_info(builder, INFO_JOB, "job");
    builder_info(builder, INFO_RANK, text);
    builder_module(builder, (struct format_module){.id = MPI}, "/gone/libmpi.so.40");
    builder_module(builder, (struct format_module){.id = OPENMP}, "/gone/libgomp.so.1");
    builder_module(builder, (struct format_module){.id = LIBC}, "/gone/libc.so.6");
    builder_chunk(builder, 1);
    builder_thread(builder, check_thread(1, rank->work + rank->mpi + rank->openmp + rank->lost),
                   nullptr, 0);
    add_samples(
        builder, rank->work,
        BUILT_FRAMES({BUILT_APP, MAIN}, {OPENMP, 1}, {BUILT_APP, SOLVE}, {BUILT_APP, SOLVE}));
    add_samples(builder, rank->mpi, BUILT_FRAMES({BUILT_APP, MAIN}, {MPI, 1}, {LIBC, 1}));
    add_samples(builder, rank->openmp, BUILT_FRAMES({BUILT_APP, MAIN}, {OPENMP, 2}, {LIBC, 1}));
    builder->header.updated = rank->elapsed * MS;
    builder->header.drops[DROP_SIZE_CAP] = rank->lost;
}

static int release(void **)
{
    jobs_free(&jobs);
    model_free(&model);
    return 0;
}

/* Returns the stragglers, such as "2:work 0:delay". */
static const char *judge(const struct made_rank *ranks, size_t count)
{
    static char text[RANKS_MAX * 12];
    int size = 0;

    release(nullptr);
    for (uint32_t i = 0; i < count; i++)
        build_rank(i, &ranks[i]);
    builder_load(built, count, nullptr, &model);
    jobs_find(&jobs, &model, false);
    assert_int_equal(jobs.count, 1);
    text[0] = '\0';
    VEC_EACH (one, &jobs.at->stragglers)
        size += snprintf(text + size, sizeof text - (size_t)size, "%s%u:%s", size ? " " : "",
                         one->rank, one->is_delayed ? "delay" : "work");
    return text;
}

#define RANK(work_ms, mpi_ms, ...)                                                                 \
    {.work = (work_ms), .mpi = (mpi_ms), .elapsed = 1000, __VA_ARGS__}
#define JUDGE(...)                                                                                 \
    judge((const struct made_rank[]){__VA_ARGS__},                                                 \
          sizeof((const struct made_rank[]){__VA_ARGS__}) / sizeof(struct made_rank))

static void spinning_does_not_hide_the_slow_rank(void **)
{
    assert_string_equal(JUDGE(RANK(500, 500), RANK(800, 200), RANK(990, 10), RANK(500, 500)),
                        "2:work 1:work");
    assert_int_equal(jobs.at->times[RANK_CPU].min, jobs.at->times[RANK_CPU].max);
    assert_int_equal(jobs.at->stragglers.at->lag_ns, 490 * MS);
    assert_string_equal(JUDGE(RANK(1000, 0), RANK(500, 500)), "0:work");
    assert_string_equal(
        JUDGE(RANK(500, 0, .openmp = 500), RANK(500, 0, .openmp = 500), RANK(1000, 0)), "2:work");
}

static void a_rank_that_slept_waited_least(void **)
{
    assert_string_equal(JUDGE(RANK(500, 500), RANK(500, 10), RANK(500, 500)), "1:delay");
    check_holds(check_render(&model, "text", nullptr), "slept or lost its CPU");
    assert_string_equal(JUDGE(RANK(500, 500), RANK(500, 10)), "1:delay");
    assert_string_equal(JUDGE(RANK(200, 300), RANK(200, 200), RANK(200, 10), RANK(200, 300)),
                        "2:delay");
}

static void the_innocent_are_not_named(void **)
{
    /* One hands out the work; one ended early; two cores are unevenly shared; all did next to
     * nothing. */
    assert_string_equal(JUDGE(RANK(10, 990), RANK(950, 50), RANK(960, 40), RANK(940, 60)), "");
    assert_string_equal(JUDGE(RANK(500, 500), RANK(500, 500), {.work = 490, .elapsed = 500}), "");
    assert_string_equal(JUDGE(RANK(200, 300), RANK(200, 10), RANK(200, 300), RANK(200, 20)), "");
    assert_string_equal(JUDGE(RANK(1, 0), RANK(1, 0), RANK(4, 0)), "");
}

static void a_rank_with_lost_samples_is_not_judged(void **)
{
    assert_string_equal(
        JUDGE(RANK(100, 0, .lost = 900), RANK(100, 0, .lost = 900), RANK(900, 100), RANK(900, 100)),
        "");
    assert_int_equal(jobs.at->judged, 2);
}

static void chance_makes_no_straggler(void **)
{
    struct made_rank ranks[RANKS_MAX] = {};
    unsigned seed = 1;

    for (size_t i = 0; i < RANKS_MAX; i++) {
        ranks[i].elapsed = 100;
        for (int sample = 0; sample < 100; sample++)
            *(rand_r(&seed) % 10 < 3 ? &ranks[i].work : &ranks[i].mpi) += 1;
    }
    assert_string_equal(judge(ranks, RANKS_MAX), "");
    ranks[77] = (struct made_rank){.work = 90, .mpi = 10, .elapsed = 100};
    assert_string_equal(judge(ranks, RANKS_MAX), "77:work");
}

static const struct function_spread *spread_of(const char *name)
{
    VEC_EACH (row, &jobs.at->functions)
        if (strstr(model.functions.at[row->function].name, name))
            return row;
    fail_msg("no function %s", name);
    return nullptr;
}

static void check_spread(const struct spread *spread, struct spread expected)
{
    assert_int_equal(spread->min, expected.min * MS);
    assert_int_equal(spread->max, expected.max * MS);
    assert_int_equal(spread_mean(spread), expected.sum * MS / 4);
    assert_int_equal(spread->at_min, expected.at_min);
    assert_int_equal(spread->at_max, expected.at_max);
}

static void a_rank_without_a_function_counts_as_zero(void **)
{
    JUDGE(RANK(10, 4), RANK(0, 8), RANK(30, 12), RANK(20, 0));
    check_spread(&spread_of("app+0x2")->self, (struct spread){0, 30, 60, 1, 2, 4});
    check_spread(&spread_of("app+0x2")->total, (struct spread){0, 30, 60, 1, 2, 4});
    check_spread(&spread_of("libmpi")->total, (struct spread){0, 12, 24, 3, 2, 4});
    check_spread(&spread_of("app+0x1")->total, (struct spread){8, 42, 84, 1, 2, 4});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spinning_does_not_hide_the_slow_rank),
        cmocka_unit_test(a_rank_that_slept_waited_least),
        cmocka_unit_test(the_innocent_are_not_named),
        cmocka_unit_test(a_rank_with_lost_samples_is_not_judged),
        cmocka_unit_test(chance_makes_no_straggler),
        cmocka_unit_test(a_rank_without_a_function_counts_as_zero),
    };

    return cmocka_run_group_tests(tests, nullptr, release);
}
