/* What the files of this folder share. */
#ifndef PMUSHIM_REPORT_MODEL_LIVE_STATE_H
#define PMUSHIM_REPORT_MODEL_LIVE_STATE_H

#include "report/model/live/live.h"
#include "report/model/store.h"
#include "report/reader/arrivals.h"
#include "report/reader/tail.h"
#include "report/reader/writer.h"

/* Tallies with no repeats. Their threads are indexes into the live threads. */
struct sums {
    VEC(struct tally) tallies;
    struct map owners; /* a thread and an event to a number */
    struct map places; /* that number and a node to a tally */
};

/* A thread as it was at some update. Its cells are its own. */
struct thread_state {
    uint32_t index;
    struct thread thread;
};

/* What one update took in. */
struct beat {
    uint64_t start; /* the time of the update before */
    struct sums sums;
    VEC(struct thread_state) before; /* of the threads that it changed */
};

struct live_thread {
    struct thread totals; /* its cells are its own */
    uint64_t beat;        /* the last that changed it */
    uint32_t shown;       /* 1 + its place in the model, while that is being made */
};

struct live_stream {
    struct followed *file;
    struct walk_sink sink;
    struct walk *walk;
    struct record_cursor cursor;
    uint32_t thread;               /* its latest, or NO_INDEX */
    size_t thread_at;              /* where that one's record is in the file; 0 once it is final */
    size_t thread_size;            /* with its cells */
    uint64_t updated, quiet_looks; /* its record's time, and how often that was found unchanged */
    char name[WRITER_NAME_SIZE];   /* newer than its record's, or empty */
};

/* A profile that may still change. */
struct followed {
    struct live *live;
    uint32_t process;
    struct tail tail;
    struct profile held; /* read and described, but not yet walked */
    struct map stream_ids;
    VEC(struct live_stream *) streams;
    struct format_header header;
    struct format_usage known; /* the sum of its threads' */
    uint32_t unseen, overflow; /* those stand-in threads, or NO_INDEX */
    uint64_t changed, checked; /* when it last changed, and its writer was last looked for */
    bool writer_seen;
};

struct live {
    struct model model;
    struct live_options options;
    struct arrivals arrivals;
    struct map family; /* the pids of the root and its descendants */
    VEC(struct followed *) files;
    VEC(struct profile *) parts; /* those that the model may point into */
    VEC(struct live_thread) threads;
    VEC(struct format_cell) cells; /* of the model's threads, in a window */
    struct sums whole;
    VEC(struct beat) beats; /* of the window, oldest first; the last is the one being filled */
    uint64_t now, beat_number;
};

static inline struct beat *live_beat(const struct live *live)
{
    return &live->beats.at[live->beats.count - 1];
}

static inline uint64_t live_gain(uint64_t now, uint64_t before)
{
    return now > before ? now - before : 0;
}

void sums_add(struct sums *sums, const struct tally *tally);
void sums_free(struct sums *sums);

/* Takes in all that a process's profile has so far. */
struct followed *followed_open(struct live *live, uint32_t process);
/* Takes in what it has gained. Returns false once it can change no more. */
bool followed_update(struct followed *file);
void followed_close(struct followed *file);

/* Sets the totals of a thread, or adds one if index is NO_INDEX. Returns its index. */
uint32_t totals_set(struct followed *file, uint32_t index, const struct thread *thread);
void totals_add_sample(struct followed *file, const struct tally *sample);
/* Gives the stand-in threads what the process used beyond its known ones. */
void totals_set_remainders(struct followed *file);
/* A thread's samples may be newer than its totals; this CPU time takes them into account. */
uint64_t totals_cpu(const struct thread *thread);
void totals_free(struct thread *thread);

#endif
