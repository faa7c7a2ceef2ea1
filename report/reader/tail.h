/* Reads what has been added to a profile that is still being written. It copies and never maps, so
 * the file may shrink or vanish at any time. */
#ifndef PMUSHIM_REPORT_READER_TAIL_H
#define PMUSHIM_REPORT_READER_TAIL_H

#include "report/reader/profile.h"
#include "report/util/map.h"

struct tail_stream {
    size_t chunk; /* where its last chunk is in the file */
    size_t taken; /* of that chunk's records */
};

struct tail {
    size_t next_chunk;
    struct map ids; /* to streams */
    VEC(struct tail_stream) streams;
    bool broken; /* the file is no longer what it was, so nothing more can be read */
};

/* Starts at the end of what profile_read gave. */
void tail_open(struct tail *tail, const struct profile *first);
void tail_close(struct tail *tail);

/* Fills part with the header of the moment and the new pieces of each stream, which are in order
 * within a stream but not between streams. profile_free releases it. */
void tail_read(struct tail *tail, int fd, struct profile *part);

#endif
