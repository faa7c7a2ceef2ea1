/* What tells a process from the others that run the same program: its rank, and its labels. */
#ifndef PMUSHIM_REPORT_MODEL_PEER_H
#define PMUSHIM_REPORT_MODEL_PEER_H

#include "report/model/filter.h"

struct model;
struct process;

/* All zeroes is a process of no job, with no labels. */
struct peer {
    const char *job; /* or nullptr, and then the numbers mean nothing */
    uint32_t rank;
    uint32_t size;      /* of the job, or 0 if it is not known */
    const char *labels; /* "KEY=VALUE,...", or nullptr; see config/labels.h */
};

/* Takes what an info record says of this, if anything. */
void peer_take_info(struct model *model, struct peer *peer, const char *key, const char *value);

/* A rank's descendants belong to it, even one that was started with an empty environment. */
void peers_inherit(struct model *model);

/* Applies the filters on ranks, jobs, hosts and labels. */
bool peer_passes(const struct filter *filter, const struct process *process);

/* Returns, for free(), what a process has for one of the KEYS_OF_PEER, or none. */
char *peer_key_text(const struct process *process, unsigned key, const char *none);

/* Returns, for free(), the name of a process or one of its threads, as in "app (rank 2)". */
char *peer_with_rank(const struct peer *peer, const char *name);

/* Is it a list such as "0,4-7"? */
bool peer_is_rank_list(const char *list);

#endif
