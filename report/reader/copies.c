#include "report/reader/copies.h"

#include <string.h>

static int by_identity(const struct profile *a, const struct profile *b)
{
    int order = ORDER(a->header.start_realtime, b->header.start_realtime);

    return order ? order : strcmp(basename(a->path), basename(b->path));
}

static int latest_first(const void *left, const void *right)
{
    const struct profile *a = left, *b = right;
    int order = by_identity(a, b);

    order = order ? order : ORDER(b->size, a->size);
    return order ? order : ORDER(b->header.updated, a->header.updated);
}

void copies_drop(struct recording *recording)
{
    struct profile *profiles = recording->profiles.at;
    size_t kept = 0;

    VEC_SORT(&recording->profiles, latest_first);
    VEC_EACH (profile, &recording->profiles) {
        if (kept && by_identity(&profiles[kept - 1], profile) == 0)
            profile_free(profile);
        else
            profiles[kept++] = *profile;
    }
    recording->profiles.count = kept;
}
