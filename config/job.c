#include "config/job.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "config/hydra.h"

enum { SHOWN_MAX = 48 };

/* Slurm numbers its batch, extern and interactive steps from here. */
#define SLURM_SPECIAL_STEPS 0xfffffff0U

struct search {
    char *const *envp;
    const struct job_senses *senses;
    struct job_member member;
    char identity[HYDRA_IDENTITY_MAX]; /* for a launcher that puts none in the environment */
};

/* Each list of variables has blanks between its names. */
struct launcher {
    const char *name;
    const char *rank;
    const char *size, *local_rank; /* the first that is set */
    const char *shown;             /* these identify the job, and are part of its name ... */
    const char *hashed;            /* ... and these tell apart jobs that share them */
    bool (*confirm)(struct search *search);
};

static struct span value_of(char *const *envp, struct span name)
{
    for (; *envp; envp++)
        if (!strncmp(*envp, name.at, name.size) && (*envp)[name.size] == '=')
            return span_of(*envp + name.size + 1);
    return span_of("");
}

static bool number_of(char *const *envp, const char *names, uint32_t *number)
{
    uint64_t value;

    for (struct span rest = span_of(names); rest.size;) {
        if (span_integer(value_of(envp, span_cut(&rest, " ")), 10, &value) && value <= UINT32_MAX) {
            *number = (uint32_t)value;
            return true;
        }
    }
    return false;
}

/* A batch script, and the shell of salloc or `srun --pty`, have a rank but begin many launches. */
static bool is_slurm_task(struct search *search)
{
    uint32_t step;

    return number_of(search->envp, "SLURM_STEP_ID", &step) && step < SLURM_SPECIAL_STEPS &&
           !(value_of(search->envp, span_of("SLURM_PTY_PORT")).size &&
             search->senses->reads_terminal());
}

static bool is_under_hydra(struct search *search)
{
    uint32_t here = 0;

    number_of(search->envp, "MPI_LOCALNRANKS", &here);
    return hydra_identify(search->identity, here && here == search->member.size, search->senses);
}

#define SLURM_SALT "SLURM_CLUSTER_NAME SLURM_RESTART_COUNT"
#define BATCH_SALT "SLURM_JOB_ID PBS_JOBID LSB_JOBID " SLURM_SALT

/* Innermost first: under mpirun in a Slurm job, SLURM_PROCID is that of mpirun's daemon. */
static const struct launcher launchers[] = {
    {"openmpi", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK",
     "PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid OMPI_MCA_orte_precondition_transports", nullptr},
    {"hydra", "PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", "", BATCH_SALT, is_under_hydra},
    {"hydra", "PMI_ID", "", "MPI_LOCALRANKID", "", BATCH_SALT, is_under_hydra},
    {"pmix", "PMIX_RANK", "PMI_SIZE SLURM_STEP_NUM_TASKS", "SLURM_LOCALID", "PMIX_NAMESPACE",
     SLURM_SALT, nullptr},
    {"slurm", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID", "SLURM_JOB_ID SLURM_STEP_ID",
     SLURM_SALT, is_slurm_task},
    {"pmi", "PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID PMI_LOCAL_RANK", "PMI_JOBID", "", nullptr},
    {"pods", "JOB_COMPLETION_INDEX", "", "", "", "", nullptr},
};

/* FNV-1a, with an end to each text. */
static uint32_t hash_add(uint32_t hash, struct span text)
{
    for (size_t i = 0; i <= text.size; i++)
        hash = (hash ^ (i < text.size ? (uint8_t)text.at[i] : 0)) * 16777619U;
    return hash;
}

static uint32_t hash_variables(uint32_t hash, char *const *envp, const char *names)
{
    for (struct span rest = span_of(names); rest.size;)
        hash = hash_add(hash, value_of(envp, span_cut(&rest, " ")));
    return hash;
}

/* Joins the values with dots, keeping what is safe in a file's name. */
static void show_variables(char shown[SHOWN_MAX], char *const *envp, const char *names)
{
    size_t size = 0;

    for (struct span rest = span_of(names); rest.size;) {
        struct span value = value_of(envp, span_cut(&rest, " "));
        if (value.size && size < SHOWN_MAX - 1) {
            shown[size] = size ? '.' : '-';
            size++;
        }
        for (size_t i = 0; i < value.size && size < SHOWN_MAX - 1; i++)
            shown[size++] = (char)(is_word(value.at[i]) ? value.at[i] : '_');
    }
    shown[size] = '\0';
}

static void name_job(struct search *search, const struct launcher *launcher)
{
    struct job_member *member = &search->member;
    char shown[SHOWN_MAX];
    uint32_t hash = hash_add(2166136261U, span_of(search->identity));

    show_variables(shown, search->envp, launcher->shown);
    hash = hash_variables(hash, search->envp, launcher->shown);
    hash = hash_variables(hash, search->envp, launcher->hashed);
    bool is_unique = shown[0] || search->identity[0];
    if (is_unique)
        (void)snprintf(member->job, sizeof member->job, "%s%s-%08" PRIx32, launcher->name, shown,
                       hash);
    else
        span_copy(member->job, sizeof member->job, span_of(launcher->name));
    (void)snprintf(member->prefix, sizeof member->prefix, "rank%" PRIu32 "-", member->rank);
    member->names_run = is_unique && member->size != 1;
}

static bool is_launched_by(struct search *search, const struct launcher *launcher)
{
    struct job_member *member = &search->member;

    *member = (struct job_member){};
    if (!number_of(search->envp, launcher->rank, &member->rank))
        return false;
    number_of(search->envp, launcher->size, &member->size);
    number_of(search->envp, launcher->local_rank, &member->local_rank);
    return !launcher->confirm || launcher->confirm(search);
}

/* Spares nearly every process a pass over its environment for each launcher. */
static bool may_have_rank(char *const *envp)
{
    for (; envp && *envp; envp++)
        for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++)
            if (**envp == *launchers[i].rank && !strncmp(*envp, launchers[i].rank, 4))
                return true;
    return false;
}

void job_find(struct job_member *member, char *const *envp, const struct job_senses *senses)
{
    *member = (struct job_member){};
    if (!may_have_rank(envp))
        return;

    struct search search = {.envp = envp, .senses = senses};
    for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++) {
        if (is_launched_by(&search, &launchers[i])) {
            name_job(&search, &launchers[i]);
            *member = search.member;
            return;
        }
    }
}
