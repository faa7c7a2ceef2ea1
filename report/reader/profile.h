/* One profile file and its records in order. Nothing in the file is trusted. A large, finished one
 * is mapped; any other is copied, so that a live one holds still. */
#ifndef PMUSHIM_REPORT_READER_PROFILE_H
#define PMUSHIM_REPORT_READER_PROFILE_H

#include "include/format_region.h"
#include "include/sched_format.h"
#include "report/util/memory.h"

struct profile_chunk {
    size_t start, end; /* of its records */
    uint32_t stream;
    bool after_damage; /* a chunk before it was lost, perhaps one of its stream */
    size_t shift;      /* from its place in the data to that in the file */
};

struct profile {
    char *path;
    uint8_t *data;
    size_t size;
    const char *unusable; /* why nothing can be read, or nullptr */
    bool truncated, damaged;
    bool mapped;
    struct format_header header;
    VEC(struct profile_chunk) chunks; /* by stream, then in file order */
};

/* Each fills the profile whatever goes wrong, and profile_free releases it. */
void profile_read(struct profile *profile, const char *path);
void profile_read_start(struct profile *profile, const char *path); /* enough for profile_info */
void profile_adopt(struct profile *profile, const char *path, uint8_t *data, size_t size);
void profile_free(struct profile *profile);

/* Gives back the memory of a mapped profile until its data is next read. */
void profile_rest(const struct profile *profile);

/* Reads only the header. Returns false if that fails, or it is not a profile's. */
bool profile_peek(const char *path, struct format_header *header);

/* Says whether a process on this machine is writing the profile now. */
bool profile_is_running(const char *path, const struct format_header *header);

bool profile_is_chunk(const struct format_chunk *chunk);

/* Returns when the process began, reading only the header; 0 if that fails. */
uint64_t profile_peek_start(const char *path);

/* Returns the first value of an INFO_* key in stream 0, or "". */
const char *profile_info(const struct profile *profile, const char *key);

enum {
    RECORD_STREAM = 0x100, /* not stored: a new stream begins */
    RECORD_LOSS,           /* not stored: records may be missing here, and with them nodes */
};

struct record {
    unsigned type; /* RECORD_*; RECORD_SAMPLE has no further bits */
    union {
        struct {
            const char *key, *value;
        } info;
        struct {
            struct format_event fixed;
            const char *name, *pmu, *unit;
        } event;
        struct {
            struct format_module fixed;
            const char *path;
        } module;
        struct {
            struct format_code fixed;
            const char *name;
        } code;
        struct format_code_parent code_parent;
        struct format_thread thread;
        struct format_snapshot snapshot;
        struct {
            struct format_region fixed;
            const char *name;
        } region;
        struct format_region_totals region_totals;
        struct format_region_mistake region_mistake;
        struct format_sched sched;
        struct format_throttling throttling;
        struct {
            const uint8_t *words;
            size_t count;
        } switches;
        struct {
            unsigned event;
            uint64_t time, node, weight; /* time is in nanoseconds since the process began */
            uint64_t frame_count;        /* take each with record_next_frame */
            const uint8_t *frames, *end;
        } sample;
    };
    const struct format_cell *cells; /* of a thread, a snapshot or a region's totals */
    size_t cell_count;
};

/* Set profile, and zero the rest. */
struct record_cursor {
    const struct profile *profile;
    size_t next_chunk;
    const uint8_t *at, *end;
    bool damaged; /* a record so far made no sense */
    uint64_t time, weights[FORMAT_MAX_SAMPLED];
};

/* Returns false at the end. Pointers in the record last as long as the profile. */
bool record_next(struct record_cursor *cursor, struct record *record);
/* Makes a stream's own cursor go on through just this piece of that stream. */
void record_resume(struct record_cursor *cursor, const struct profile *profile,
                   const struct profile_chunk *piece);
void record_next_frame(struct record *record, uint64_t *module, uint64_t *address);

#endif
