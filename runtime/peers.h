/* The process's place among the ranks of an MPI or Slurm job. */
#ifndef PMUSHIM_RUNTIME_PEERS_H
#define PMUSHIM_RUNTIME_PEERS_H

#include "config/job.h"

extern struct job_member peers;

void peers_find(char *const *envp);

/* Calls note with the key and value of each INFO_* record that says so. Safe after a fork. */
void peers_describe(void (*note)(void *context, const char *key, const char *value));

#endif
