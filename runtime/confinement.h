/* Keeps seccomp from killing the host on our account: learns the filters that the process started
 * under, and prepares for those that it installs. */
#ifndef PMUSHIM_RUNTIME_CONFINEMENT_H
#define PMUSHIM_RUNTIME_CONFINEMENT_H

#include "runtime/sigsafe/kernel/filter.h"

/* What one image tells the next, which saves that a probe. */
struct confinement {
    uint64_t filter_count;
    uint64_t forbidden; /* see our_calls.h */
};

void confinement_learn_inherited(const struct confinement *told);

/* As it applies to the calling thread. */
struct confinement confinement_now(void);

struct confinement_change {
    filter_set added;
    bool all_threads;
    bool was_watched;
};

/* These bracket the host's call. program is nullptr for strict mode, and may be a bad pointer. */
struct confinement_change confinement_begin(const struct sock_fprog *program, bool is_strict,
                                            bool all_threads);
void confinement_end(struct confinement_change change, bool installed);

void confinement_after_fork(void);

#endif
