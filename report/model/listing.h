/* One function's code, with the weight of each instruction. */
#ifndef PMUSHIM_REPORT_MODEL_LISTING_H
#define PMUSHIM_REPORT_MODEL_LISTING_H

#include "report/model/calls.h"
#include "report/symbols/disassembly.h"
#include "report/symbols/names.h"

/* A symbol, or an unwind-table range, in which samples fell. Overloads are separate bodies. */
struct body {
    uint32_t number; /* as in of_location */
    uint32_t module, function;
    uint64_t start, size;
    struct weight weight;
};

struct bodies {
    VEC(struct body) list;  /* heaviest first */
    uint32_t *of_location;  /* the number of the body that each is in */
    struct weight *weights; /* of each location in a body */
};

/* Finds the bodies that hold a function of that name, even an inlined one. name may be a list of
 * patterns, or nullptr for every function. The model was named with inlines and lines. */
void bodies_find(struct bodies *bodies, const struct model *model, uint32_t event,
                 const char *name);
void bodies_free(struct bodies *bodies);

struct listing_line {
    struct instruction instruction; /* its text is empty if the code could not be read */
    struct source_line source;      /* the innermost */
    const struct place *target;     /* where it jumps to outside the body, or nullptr */
    bool jumped_to;
    struct weight weight; /* total includes what it calls */
};

struct listing {
    VEC(struct listing_line) lines; /* by address */
    const char *problem;            /* why there are only the sampled addresses, or nullptr */
    int64_t built;                  /* when the binary was last changed, in seconds, or 0 */
    const struct body *body;
};

struct listings {
    VEC(struct listing) list;
    VEC(struct names) names; /* for each of their modules */
};

struct listing_options {
    const char *symfs;
    bool intel;
};

/* Lists count bodies from first. Each module's tables are read once for all of them. */
void listings_build(struct listings *listings, const struct model *model,
                    const struct bodies *bodies, size_t first, size_t count,
                    const struct listing_options *options);
void listings_free(struct listings *listings);

#endif
