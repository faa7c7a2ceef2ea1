/* Gives addresses in generated code the names that they had in their process at the time. Only the
 * files of this folder need it. */
#ifndef PMUSHIM_REPORT_MODEL_GENERATED_H
#define PMUSHIM_REPORT_MODEL_GENERATED_H

#include "report/model/code_map.h"
#include "report/model/model.h"
#include "report/symbols/names.h"

/* All zeroes is an empty one. */
struct generated {
    struct map by_image, by_address;
    struct pool by_meaning;
    VEC(struct code_space *) spaces;
    VEC(struct code_use) uses;
    size_t entries;
    bool has_filtered; /* the names of the processes that --pid leaves out */
};

/* One walk's place in the life of its process. Zero it, and keep the first four up to date. */
struct generated_walk {
    struct model *model;
    uint64_t image; /* of its first window, under which the names of all are taken */
    const struct format_header *header; /* of the profile that is being read */
    uint64_t time;                      /* of the sample, as it is stored */
    size_t entries;                     /* that there were at its first frame */
    bool has_frames;                    /* in generated code */
    bool may_change;                    /* some address in its stacks is to get another name */
    struct map by_node;
    VEC(struct renewal) renewals;
};

/* Takes in any record of a profile that bears on generated code. */
void generated_take(struct model *model, const struct profile *profile,
                    const struct record *record);

/* store_frame, for generated code and, once has_frames is set, for loaded modules too. */
uint32_t generated_frame(struct generated_walk *walk, uint32_t parent, uint32_t module,
                         uint64_t address);

/* Returns the stack that has the same addresses as node, under the names that they have by now. */
uint32_t generated_renew(struct generated_walk *walk, uint32_t node);
void generated_walk_free(struct generated_walk *walk);

/* Names the places of MODEL_MODULE_GENERATED. */
void generated_name(const struct model *model, struct names *names);

/* Adds a note for each runtime that ran without naming its code. */
void generated_explain(struct model *model);

void generated_free(struct generated *generated);

#endif
