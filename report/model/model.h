/* A run as every renderer reads it: processes, threads, one merged tree of stacks, and the weight
 * that each thread put on each stack. Things refer to each other by index into the model's arrays.
 *
 * Every string is valid UTF-8 and lasts as long as the model, and equal strings are equal pointers.
 * Names are the host's and may hold control characters: see util/text.h.
 * Times are nanoseconds since start_realtime. */
#ifndef PMUSHIM_REPORT_MODEL_MODEL_H
#define PMUSHIM_REPORT_MODEL_MODEL_H

#include "report/model/filter.h"
#include "report/model/peer.h"
#include "report/model/region.h"
#include "report/reader/recording.h"
#include "report/symbols/binary.h"
#include "report/util/map.h"

/* One process image: an exec begins another with the same pid. In order of start. */
struct process {
    uint32_t pid, parent_pid;
    const char *command, *executable, *host, *run;
    struct peer peer;
    uint32_t flags;     /* PROCESS_* */
    enum ending ending; /* ENDING_NONE: it did not finish, or ... */
    bool running;       /* ... it is running now, on this machine */
    bool is_paused;     /* when it was last heard of */
    bool stand_in;      /* no process: the sum of those that could write no profile */
    enum source source; /* that of most of its CPU time */
    uint64_t started, ended;
    uint64_t paused; /* for this long */
    uint64_t drops[DROP_SLOTS];
    uint32_t first_thread, thread_count;
    struct process_store *store; /* the model's own */
};

enum thread_kind {
    THREAD_KIND_REAL,
    THREAD_KIND_UNSEEN,   /* what the process used beyond its known threads */
    THREAD_KIND_OVERFLOW, /* the threads that had no room for a record */
    THREAD_KIND_ORPHAN,   /* holds samples whose thread's record was lost */
    THREAD_KIND_MACHINE,  /* holds the machine-wide counts */
};

/* A process's threads are neighbours. All but the real ones have tid 0 and a bracketed name. */
struct thread {
    uint32_t process, tid;
    const char *name;
    uint8_t kind;   /* enum thread_kind */
    uint8_t source; /* enum source */
    uint8_t cause;  /* why the source is not the best one */
    uint16_t flags; /* THREAD_* */
    uint16_t cell_count;
    uint64_t started, ended;
    uint64_t cpu_before;
    uint64_t samples;    /* of all events */
    uint64_t sampled_ns; /* the weight of its samples of the model's cpu_event */
    struct format_usage usage;
    const struct format_cell *cells; /* read them through model/count.h */
};

/* A counted event. One that has parts is followed by them. */
struct counter {
    const char *name;
    const char *pmu;  /* set on a part; nullptr on a whole event */
    const char *unit; /* or "" */
    double scale;     /* count * scale is in the unit */
    uint16_t flags;   /* EVENT_TIME, EVENT_MACHINE, EVENT_DEFAULT */
};

struct sampled_event {
    const char *name;
    uint16_t flags; /* EVENT_TIME: weights are nanoseconds; EVENT_CPU; EVENT_NARROWED */
    uint16_t cause; /* why some process could not sample it */
    uint32_t frequency;
    uint64_t period;
    /* These are summed before the filters on modules and symbols, so shares are of the whole. */
    uint64_t samples;
    uint64_t weight; /* of its tallies */
    uint64_t gap;    /* of its gaps */
};

struct module {
    const char *name; /* "libc.so.6", "[kernel]", "[vdso]"; "" for marks */
    const char *path;
    struct binary_id id;
    uint16_t flags; /* MODULE_MAIN ... */
    uint64_t bias;  /* in the first process that loaded it */
    bool named;     /* model_name had its symbols */
};

enum { MODEL_MODULE_MARKS, MODEL_MODULE_GENERATED };

/* An address in a module: an ELF address, or a whole one in the kernel and in generated code. */
struct location {
    uint64_t address;
    uint32_t module;
    /* The rest is set by model_name. */
    uint32_t first_frame, frame_count; /* outermost first; all but the first are inlined */
    uint64_t start, size;              /* of its symbol or unwind-table range; size may be 0 */
};

struct frame {
    uint32_t function;
    uint32_t line;    /* or 0 */
    const char *file; /* or nullptr */
};

enum function_kind {
    FUNCTION_NAMED,
    FUNCTION_UNNAMED, /* "libz.so.1+0x3c40", "[kernel]", "[pmushim]" */
    FUNCTION_CUT,     /* "[cut: too deep]": outermost in a stack that does not reach its root */
    FUNCTION_GAP,     /* "[before sampling began]": CPU time that no sample covers */
};

/* One for each name in a module, so overloads are one function. */
struct function {
    const char *name;
    uint32_t module;
    uint8_t kind; /* enum function_kind */
    bool inlined;
    bool selected; /* passes the filters on modules and symbols */
};

/* A stack: its innermost location and the rest. Node 0 is the root, which is no frame. A parent
 * comes before its children. Hidden frames (the shim's, the kernel's if asked) are already gone. */
struct node {
    uint32_t parent, location;
    uint16_t depth; /* at most MODEL_MAX_DEPTH */
    uint8_t cut;    /* 0, or 1 + the mark that is its outermost frame */
    bool dropped;   /* no frame of it passes the filters on modules and symbols */
};

enum { MODEL_MAX_DEPTH = 8192, MODEL_CUTS = MARK_KERNEL };

/* The samples of one event that one thread took on one stack. One such triple may repeat. */
struct tally {
    uint32_t thread, node;
    uint32_t region; /* the innermost that was open, or 0 */
    uint16_t event;
    uint16_t samples; /* 0 where the weight is CPU time that was not sampled */
    uint64_t weight;
};

struct coverage {
    uint64_t used_ns, sampled_ns;
    uint64_t samples;
    uint64_t cut_samples, cuts[MODEL_CUTS]; /* by mark; see model_cut_text */
    uint64_t drops[DROP_SLOTS];
    size_t processes, threads;      /* real ones */
    size_t unfinished, running;     /* processes; a running one is not also unfinished */
    size_t sources[SOURCES];        /* threads */
    size_t causes[SOURCES][CAUSES]; /* threads, by why their source is not the best one */
};

/* The samples that were taken but not stored. */
uint64_t coverage_lost(const struct coverage *coverage);

struct text_list {
    const char **at;
    size_t count, capacity;
};

struct model {
    VEC(struct process) processes;
    VEC(struct thread) threads;
    VEC(struct counter) counters;
    VEC(struct sampled_event) events;
    VEC(struct module) modules;
    VEC(struct location) locations;
    VEC(struct frame) frames;       /* set by model_name */
    VEC(struct function) functions; /* set by model_name */
    VEC(struct node) nodes;
    /* Samples, and the kernel time of threads that were sampled in user mode only. */
    VEC(struct tally) tallies;
    /* All other CPU time that samples do not cover: for tables, not for flame graphs. */
    VEC(struct tally) gaps;
    struct regions regions;

    uint32_t cpu_event; /* the event whose weights are CPU time, or NO_INDEX */
    uint64_t start_realtime;
    uint64_t span;    /* until the last thing recorded */
    uint64_t elapsed; /* the part of span in which some process was alive, less paused */
    uint64_t paused;  /* the longest that any process was */
    struct coverage coverage;

    /* No line repeats in these. */
    struct text_list runs;
    struct text_list problems;          /* INFO_PROBLEM */
    struct text_list notes;             /* other runs, damage, binaries that gave no names */
    struct text_list metrics, settings; /* NAME=EXPRESSION, KEY=VALUE */

    struct filter filter;
    struct recording recording;
    struct model_store *store; /* the model's own */
};

/* Takes over the recording and builds all but the names; that is enough for counters. filter may be
 * nullptr, and its strings must outlast the model. Returns 0, or -1 if no profile was readable, and
 * the notes say why. Call model_free either way. */
int model_load(struct model *model, struct recording *recording, const struct filter *filter);

struct naming {
    const char *symfs;     /* or nullptr */
    bool inlines;          /* give inlined functions frames of their own */
    bool lines;            /* find files and lines */
    bool only_users_files; /* leave the kernel and the system's programs unnamed */
    bool again;            /* more locations will come, so keep the binaries open */
    /* May be nullptr. Called from any thread, as each module is begun. */
    void (*progress)(const char *module, size_t index, size_t count);
};

/* Names every location that has no name yet, then applies the filters on modules and symbols. */
void model_name(struct model *model, const struct naming *naming);

void model_free(struct model *model);

/* The command that the user ran: not a wrapper, such as env, that became it. */
const char *model_title(const struct model *model);

/* The innermost frame of a node other than the root. */
static inline const struct frame *model_leaf(const struct model *model, uint32_t node)
{
    const struct location *location = &model->locations.at[model->nodes.at[node].location];

    return &model->frames.at[location->first_frame + location->frame_count - 1];
}

/* The event for a view that shows only one: the first that has any weight. NO_INDEX if none has. */
static inline uint32_t model_main_event(const struct model *model)
{
    for (uint32_t i = 0; i < model->events.count; i++)
        if (model->events.at[i].weight)
            return i;
    return NO_INDEX;
}

/* A weight in the unit of the folded format: microseconds for time, else the count. */
static inline uint64_t model_folded_weight(const struct sampled_event *event, uint64_t weight)
{
    return event->flags & EVENT_TIME ? (weight + 500) / 1000 : weight;
}

const char *model_cut_text(unsigned mark);      /* "too deep" */
const char *model_source_text(unsigned source); /* "perf", "timer" or "none" */

#endif
