/* What launchers tell a rank, and the labels that users write. */
#include <stdio.h>

#include "config/job.h"
#include "config/labels.h"
#include "tests/unit/problem_log.h"

#define FIND(...) find((const char *[]){"PATH=/bin", __VA_ARGS__, nullptr})
#define STEP "SLURM_JOB_ID=7", "SLURM_STEP_ID=2", "SLURM_PROCID=1", "SLURM_STEP_NUM_TASKS=2"

/* This process is the child of a shell with an awkward name, whose parent is process 20. */
static struct {
    const char *name, *port, *start;
    bool on_terminal;
} world;

static bool read_file(const char *path, char *buffer, size_t size)
{
    if (!strcmp(path, "/proc/self/stat"))
        return snprintf(buffer, size, "40 (app) R 30 1 1");
    if (!strcmp(path, "/proc/30/stat"))
        return snprintf(buffer, size, "30 (a) S 9 (b) S 20 1 1");
    if (!strcmp(path, "/proc/20/stat"))
        return snprintf(buffer, size,
                        "20 (%s) S 0 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 %s 9",
                        world.name, world.start);
    if (!strcmp(path, "/proc/20/cmdline"))
        return snprintf(buffer, size, "proxy%c--control-port%c%s", 0, 0, world.port);
    return false;
}

static bool reads_terminal(void)
{
    return world.on_terminal;
}

static struct job_member find(const char **envp)
{
    struct job_member member;

    job_find(&member, (char *const *)envp, &(struct job_senses){read_file, reads_terminal});
    return member;
}

static bool same_job(struct job_member a, struct job_member b)
{
    return a.names_run && b.names_run && !strcmp(a.job, b.job);
}

static int reset(void **)
{
    world = (typeof(world)){"slurmstepd", "head:4000", "100", false};
    return 0;
}

static void the_innermost_launcher_gives_the_rank(void **)
{
    struct job_member member = FIND(STEP, "OMPI_COMM_WORLD_RANK=9", "OMPI_COMM_WORLD_SIZE=16",
                                    "OMPI_COMM_WORLD_LOCAL_RANK=3", "PMIX_NAMESPACE=../a@1");
    assert_holds(member.job, "openmpi-.._a_1-");
    assert_string_equal(member.prefix, "rank9-");
    assert_true(member.size == 16 && member.local_rank == 3 && member.names_run);

    member = FIND(STEP, "PMI_RANK=1", "PMI_SIZE=2");
    assert_holds(member.job, "slurm-7.2-");
    member = FIND(STEP, "PMIX_RANK=1", "PMIX_NAMESPACE=slurm.pmix.7.2");
    assert_holds(member.job, "pmix-slurm.pmix.7.2-");
    assert_int_equal(member.size, 2);
}

static void shells_and_batch_scripts_are_no_ranks(void **)
{
    assert_false(FIND("SLURM_JOB_ID=7", "SLURM_PROCID=0").job[0]);
    assert_false(FIND("SLURM_JOB_ID=7", "SLURM_PROCID=0", "SLURM_STEP_ID=4294967290").job[0]);
    assert_false(FIND("OMPI_COMM_WORLD_RANK=x").job[0]);
    assert_true(FIND(STEP, "SLURM_PTY_PORT=1").names_run);
    world.on_terminal = true;
    assert_false(FIND(STEP, "SLURM_PTY_PORT=1").job[0]);
}

static void only_a_job_with_a_name_and_peers_names_the_run(void **)
{
    assert_false(FIND("SLURM_STEP_NUM_TASKS=1", STEP).names_run);
    assert_false(FIND("PMI_RANK=1", "PMI_SIZE=2").names_run);

    struct job_member pod = FIND("JOB_COMPLETION_INDEX=4");
    assert_true(pod.job[0] && pod.rank == 4 && !pod.names_run);
}

static void open_mpi_jobs_with_one_number_differ(void **)
{
    const char *key = "OMPI_MCA_orte_precondition_transports=a";
    struct job_member first = FIND("OMPI_COMM_WORLD_RANK=0", "PMIX_NAMESPACE=5", key);

    assert_true(same_job(first, FIND("OMPI_COMM_WORLD_RANK=1", "PMIX_NAMESPACE=5", key, STEP)));
    assert_false(same_job(first, FIND("OMPI_COMM_WORLD_RANK=1", "PMIX_NAMESPACE=5",
                                      "OMPI_MCA_orte_precondition_transports=b")));
}

static void hydra_is_known_by_its_proxy(void **)
{
    world.name = "hydra_pmi_proxy";

    struct job_member spread = FIND("PMI_RANK=0", "PMI_SIZE=4", "MPI_LOCALNRANKS=2");
    struct job_member local = FIND("PMI_RANK=0", "PMI_SIZE=4", "MPI_LOCALNRANKS=4");
    assert_true(same_job(local, FIND("PMI_RANK=3", "PMI_SIZE=4", "MPI_LOCALNRANKS=4")));
    world.start = "200";
    assert_true(same_job(spread, FIND("PMI_RANK=3", "PMI_SIZE=4", "MPI_LOCALNRANKS=2")));
    assert_false(same_job(local, FIND("PMI_RANK=3", "PMI_SIZE=4", "MPI_LOCALNRANKS=4")));
    world.port = "head:4001";
    assert_false(same_job(spread, FIND("PMI_RANK=3", "PMI_SIZE=4", "MPI_LOCALNRANKS=2")));
}

static void labels_are_read_or_refused(void **)
{
    static const char *const refused[][2] = {{"web", "KEY=VALUE"},     {"a=1 b=2", "KEY=VALUE"},
                                             {"a=1;b=2", "KEY=VALUE"}, {"a=1,2", "KEY=VALUE"},
                                             {"=1", "bad key"},        {"a=1, a=2", "twice"}};
    struct span list = span_of(" app.io/name = 'my shop' ,, query=a=b,");
    struct label label;

    assert_null(labels_check(list));
    assert_true(labels_next(&list, &label));
    assert_true(span_is(label.key, "app.io/name") && span_is(label.value, "my shop"));
    assert_true(labels_next(&list, &label) && span_is(label.value, "a=b"));
    assert_false(labels_next(&list, &label));
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++) {
        const char *why = labels_check(span_of(refused[i][0]));
        assert_holds(why ? why : "accepted", refused[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(the_innermost_launcher_gives_the_rank, reset),
        cmocka_unit_test_setup(shells_and_batch_scripts_are_no_ranks, reset),
        cmocka_unit_test_setup(only_a_job_with_a_name_and_peers_names_the_run, reset),
        cmocka_unit_test_setup(open_mpi_jobs_with_one_number_differ, reset),
        cmocka_unit_test_setup(hydra_is_known_by_its_proxy, reset),
        cmocka_unit_test(labels_are_read_or_refused),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
