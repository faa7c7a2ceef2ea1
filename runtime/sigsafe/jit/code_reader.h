/* Reads the two kinds of file in which a runtime names its generated code, a piece at a time.
 * Nothing in them is trusted. */
#ifndef PMUSHIM_JIT_CODE_READER_H
#define PMUSHIM_JIT_CODE_READER_H

#include "include/format.h"
#include "runtime/sigsafe/common.h"

enum {
    CODE_NAME_MAX = 1024, /* a longer name is cut */
    CODE_READER_AHEAD = CODE_NAME_MAX + 128,
};

/* Set take and context, and zero the rest. */
struct code_reader {
    /* The name has no NUL. code->time is 0 if the file does not give it. */
    void (*take)(void *context, const struct format_code *code, const char *name, size_t length);
    void *context;
    uint64_t skip; /* what is left of a line or a record that has been dealt with */
    bool has_header, has_times, is_damaged;
};

/* Each returns how many bytes it is done with; give the rest again, with what follows them. That is
 * never more than CODE_READER_AHEAD. With is_last, nothing follows. */
typedef size_t code_read(struct code_reader *reader, const char *bytes, size_t size, bool is_last);
code_read perf_map_read, jitdump_read;

#endif
