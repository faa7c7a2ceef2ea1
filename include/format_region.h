/* The records of a profile that hold the regions of include/pmushim.h. See format.h. */
#ifndef PMUSHIM_FORMAT_REGION_H
#define PMUSHIM_FORMAT_REGION_H

#include "include/format.h"

enum {
    REGION_MAX_COUNT = 16384, /* in a process */
    REGION_MAX_DEPTH = 1024,
    REGION_MAX_NAME = 255, /* bytes */
};

/* A sample's outermost frames name its innermost open region, if it has one. Each is a mark:
 * MARK_REGION plus one digit of the region's id in this base, the highest digit outermost. */
enum { MARK_REGION = 2048, MARK_REGION_BASE = 2048, REGION_MAX_MARKS = 2 };

/* RECORD_REGION, in any stream, for all streams; it may repeat. Followed by its name and a NUL. */
struct format_region {
    uint32_t id;     /* from 1 */
    uint32_t parent; /* a lower id, or 0 */
};

enum {
    REGION_OPEN = 1U << 0,     /* at the last update, up to which the totals go */
    REGION_NO_USAGE = 1U << 1, /* no event needs its usage, or that could not be read */
};

/* RECORD_REGION_TOTALS: what the stream's thread did in a region and in those inside it. Updated in
 * place. Followed by its cells. */
struct format_region_totals {
    uint32_t region;
    uint32_t flags; /* REGION_OPEN ... */
    uint64_t calls;
    uint64_t elapsed;
    struct format_usage usage;
};

/* Why a call was not measured as it was made. */
enum region_mistake {
    REGION_NOT_BEGUN,   /* an end named no open region */
    REGION_NOT_ENDED,   /* a region was closed by the end of one around it */
    REGION_TOO_MANY,    /* a begin would have passed REGION_MAX_COUNT ... */
    REGION_TOO_DEEP,    /* ... or REGION_MAX_DEPTH */
    REGION_LONG_NAME,   /* a thread's first begin of a name that was cut to REGION_MAX_NAME */
    REGION_INTERRUPTED, /* a signal handler began one in the middle of another call */
    REGION_NO_BOOK,     /* a begin on a thread that is not measured, or with no memory to spare */
    REGION_MISTAKES
};

/* RECORD_REGION_MISTAKE, in any stream, for the process. Updated in place. */
struct format_region_mistake {
    uint32_t kind; /* enum region_mistake */
    uint32_t reserved;
    uint64_t count;
    char name[64]; /* of the region in the first; may be empty, or lack its NUL */
};

#endif
