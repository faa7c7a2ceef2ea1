/* Hydra, the launcher of MPICH and of the MPIs built on it, gives a rank no name for its job. But
 * each of its proxies, of which the rank is a descendant, was told where to reach mpiexec. */
#ifndef PMUSHIM_CONFIG_HYDRA_H
#define PMUSHIM_CONFIG_HYDRA_H

#include "config/job.h"

enum { HYDRA_IDENTITY_MAX = 384 };

/* Writes a text that all ranks of one job share. Returns false if no proxy is an ancestor.
 * Ports are used again in time, so a job with one proxy is also known by when that started. */
bool hydra_identify(char identity[HYDRA_IDENTITY_MAX], bool has_one_proxy,
                    const struct job_senses *senses);

#endif
