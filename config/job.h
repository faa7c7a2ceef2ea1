/* Finds which rank of which job a process is, from what MPI launchers and Slurm tell it. This runs
 * inside the host before main, and outside a job it only looks through the environment once. */
#ifndef PMUSHIM_CONFIG_JOB_H
#define PMUSHIM_CONFIG_JOB_H

#include "config/span.h"

enum { JOB_NAME_MAX = 80, JOB_PREFIX_MAX = sizeof "rank4294967295-" };

/* All zeroes is no job. */
struct job_member {
    char job[JOB_NAME_MAX];      /* the same in all its ranks, and valid as the name of a folder */
    char prefix[JOB_PREFIX_MAX]; /* begins the names of this rank's profiles */
    uint32_t rank;
    uint32_t size;       /* or 0 if the launcher does not say */
    uint32_t local_rank; /* among the ranks on this host */
    bool names_run;      /* no other job has this name, and there are ranks to join */
};

/* The system calls are the caller's, since the shim must clear each with the host's filters. */
struct job_senses {
    /* Reads the start of a file as a string. */
    bool (*read_file)(const char *path, char *buffer, size_t size);
    bool (*reads_terminal)(void);
};

void job_find(struct job_member *member, char *const *envp, const struct job_senses *senses);

#endif
