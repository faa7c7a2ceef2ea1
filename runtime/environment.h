/* The variables that keep a run together, in this process and in the programs that it starts. The
 * host may have its own getenv and setenv, so neither is used. */
#ifndef PMUSHIM_RUNTIME_ENVIRONMENT_H
#define PMUSHIM_RUNTIME_ENVIRONMENT_H

#include "include/format.h"
#include "include/settings.h"
#include "runtime/confinement.h"

/* What PMUSHIM_STATE says. */
struct inheritance {
    uint64_t is_descendant;
    uint64_t launch; /* for the delay and the duration */
    uint64_t origin; /* of intervals */
    struct confinement confinement;
    /* The rest is from the image before an exec, and is meant for this pid alone. */
    uint64_t heir;
    uint64_t is_first;
    struct format_usage thread_before, process_before;
};

char **environment_of_host(void);
const char *environment_value(char *const *envp, const char *name);

struct inheritance environment_inheritance(char *const *envp);

/* Drops what was meant for another process. */
void environment_check_heir(struct inheritance *inherited);

/* Puts the run's folder and name into the host's environment. */
void environment_export(const struct settings *settings);

/* What any child inherits. */
struct inheritance environment_legacy(void);

enum { ENVIRONMENT_STATE_SIZE = 512 };

/* How many pointers environment_for_child may need. */
size_t environment_room(char *const *envp);

/* Returns envp as it is if it leaves the shim out or begins another run. Otherwise returns a copy,
 * made in room and state, with our variables in it. Safe in a child of vfork. */
char *const *environment_for_child(char *const *envp, const struct inheritance *inheritance,
                                   char **room, char *state);

#endif
