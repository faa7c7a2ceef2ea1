/* What the files of this folder share, and no renderer needs. */
#ifndef PMUSHIM_REPORT_MODEL_STORE_H
#define PMUSHIM_REPORT_MODEL_STORE_H

#include "report/model/generated.h"
#include "report/model/model.h"
#include "report/model/state.h"
#include "report/symbols/names.h"

/* The model's own marks, which follow the stored ones. */
enum {
    MARK_CUT_DAMAGE = MODEL_CUTS - 1,
    MARK_UNKNOWN = 64,
    MARK_NO_STACK,
    MARK_SHIM,
    MARK_GAP_BEFORE,
    MARK_GAP_KERNEL,
    MARK_GAP_UNSEEN,
    MARK_GAP_OVERFLOW,
    MARK_GAP_LOST,
    MARK_GAP_OTHER,
    MARK_GAP_NO_SOURCE, /* plus the cause */
    MARKS = MARK_GAP_NO_SOURCE + CAUSES + 1
};

struct counted_event {
    struct format_event fixed;
    const char *name;
    const char *pmu; /* or nullptr */
};

struct stored_region {
    const char *name; /* nullptr if its record is lost */
    uint32_t parent;
    uint32_t region; /* the model's, or 0 until it is needed */
};

struct process_store {
    const struct profile *profile;     /* nullptr for a stand-in */
    VEC(const struct profile *) later; /* its profiles of further windows */
    VEC(struct counted_event) counted;
    VEC(struct stored_region) regions;    /* by the file's ids */
    uint32_t sampled[FORMAT_MAX_SAMPLED]; /* the model's events; NO_INDEX if not kept */
    bool samples_cpu;
    struct map modules; /* the file's ids to the model's */
};

struct model_store {
    struct pool texts, listed, module_keys, function_keys;
    VEC(struct map) addresses;       /* for each module, to its locations */
    struct map children;             /* a node and a location to a child that is not next */
    VEC(struct format_cell *) cells; /* of the threads that span windows */
    struct map cell_places;          /* from such a thread to its place there */
    uint32_t shim_location;
    struct generated generated;
    int8_t state_verdicts[STATE_END];    /* of the filter: 1, -1, or 0 if not yet asked */
    size_t named_locations, last_judged; /* how far model_name has come: locations, and nodes */
    VEC(struct name_source) sources;     /* for each module, if it is to be named again */
};

/* Returns the model's valid copy of any bytes. */
const char *store_text(struct model *model, const char *bytes);
/* Adds a line, unless the list has it. */
void store_line(struct model *model, struct text_list *list, const char *line);
/* The same for notes; frees the line. */
void store_note(struct model *model, char *line);

uint32_t store_module(struct model *model, const struct module *module);
uint32_t store_location(struct model *model, uint32_t module, uint64_t address);
/* Returns the stack that has this frame inside parent, leaving out the frames that are hidden. */
uint32_t store_frame(struct model *model, uint32_t parent, uint32_t module, uint64_t address);

static inline uint32_t store_mark(struct model *model, uint32_t parent, uint64_t mark)
{
    return store_frame(model, parent, MODEL_MODULE_MARKS, mark);
}

/* Returns the name of a mark, for free(), and sets its kind. */
char *mark_name(uint64_t mark, enum function_kind *kind);

/* Orders profiles by their start. */
int load_by_start(const void *left, const void *right);
/* Brings what the header says of a process up to date. */
void load_header(const struct model *model, struct process *process,
                 const struct format_header *header);
/* Says whether the profile can be read, and notes why if not. */
bool load_admits(struct model *model, const struct profile *profile);
const char *stand_in_name(enum thread_kind kind);
/* Adds a process with its description, but no threads. The profile must outlast the model. */
void load_process(struct model *model, const struct profile *profile);

/* Reads the info, events and modules of a process's profile, or of a later part of it. */
void describe_process(struct model *model, struct process *process);
void describe_more(struct model *model, struct process *process, const struct profile *part);

/* Takes in a region's name or the count of a mistake, and passes over other records. */
void region_describe(struct model *model, struct process_store *store, const struct record *record);
/* Returns the model's region for an id of the file's. */
uint32_t region_find(struct model *model, struct process_store *store, uint64_t id);
void region_add_total(struct model *model, uint32_t thread, const struct record *record);
void region_settle(struct model *model);
void region_free(struct regions *regions);

/* Receives the threads that pass the filters, and what they recorded. */
struct walk_sink {
    /* Returns the index of the thread, which is new to the walk. */
    uint32_t (*thread)(void *context, const struct thread *thread);
    void (*sample)(void *context, const struct tally *sample, uint64_t time);
    void (*snapshot)(void *context, uint32_t thread, const struct record *record, uint64_t time);
    void *context;
    /* May be nullptr. Gives the totals so far of a thread that goes on in a later window. */
    void (*thread_grew)(void *context, uint32_t index, const struct thread *thread);
    /* May be nullptr; see timeline.h. */
    void (*wall_sample)(void *context, const struct tally *sample, unsigned state, uint64_t time);
    void (*sched)(void *context, uint32_t thread, const struct record *record, uint64_t origin);
    /* May be nullptr. */
    void (*region_total)(void *context, uint32_t thread, const struct record *record);
};

/* Decodes the streams of a process. A second walk finds the same threads and nodes in the same
 * order. Notes any damage. */
void walk_process(struct model *model, uint32_t process, const struct walk_sink *sink);

/* The same a record at a time, for a stream that is still being written. */
struct walk *walk_open(struct model *model, uint32_t process, const struct walk_sink *sink);
void walk_record(struct walk *walk, struct record *record);
bool walk_close(struct walk *walk);

/* Adds the gaps and sums the events and the coverage, once all processes are in. */
void coverage_settle(struct model *model);

#endif
