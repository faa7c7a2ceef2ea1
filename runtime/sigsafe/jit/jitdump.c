/* A jitdump file is a header, then records; Linux's tools/perf/Documentation describes them. The
 * machine code, the lines and the unwind tables in them are passed over. */
#include <string.h>

#include "runtime/sigsafe/jit/code_reader.h"

enum { MAGIC = 0x4a695444, FLAG_PROCESSOR_CLOCK = 1, CODE_LOAD = 0, CODE_MOVE = 1 };

struct file_header {
    uint32_t magic, version, size, machine, pad, pid;
    uint64_t time, flags;
};

struct prefix {
    uint32_t id, size;
    uint64_t time;
};

/* Followed by the name, a NUL and the code. */
struct load {
    struct prefix prefix;
    uint32_t pid, tid;
    uint64_t vma, start, size, index;
};

struct move {
    struct prefix prefix;
    uint32_t pid, tid;
    uint64_t vma, from, start, size, index;
};

static void take_load(struct code_reader *reader, const char *at, size_t size, uint64_t time)
{
    struct load load;
    memcpy(&load, at, sizeof load);
    const char *name = at + sizeof load;
    size_t length = MIN(size - sizeof load, CODE_NAME_MAX);
    const char *nul = memchr(name, '\0', length);
    if (load.size && nul != name)
        reader->take(reader->context, &(struct format_code){time, load.start, load.size, 0}, name,
                     nul ? (size_t)(nul - name) : length);
}

static void take_move(struct code_reader *reader, const char *at, uint64_t time)
{
    struct move move;
    memcpy(&move, at, sizeof move);
    if (move.size && move.from)
        reader->take(reader->context, &(struct format_code){time, move.start, move.size, move.from},
                     "", 0);
}

/* Each of these returns the whole size of what begins at these bytes, or 0 if it needs more. */
static uint32_t take_header(struct code_reader *reader, const char *at, size_t size)
{
    struct file_header header;
    if (size < sizeof header)
        return 0;
    memcpy(&header, at, sizeof header);
    reader->has_header = true;
    reader->has_times = !(header.flags & FLAG_PROCESSOR_CLOCK);
    reader->is_damaged = header.magic != MAGIC || header.size < sizeof header;
    return header.size;
}

static uint32_t take_record(struct code_reader *reader, const char *at, size_t size)
{
    struct prefix prefix;
    if (size < sizeof prefix)
        return 0;
    memcpy(&prefix, at, sizeof prefix);
    reader->is_damaged = prefix.size < sizeof prefix;
    size_t needed = MIN(prefix.size, CODE_READER_AHEAD);
    uint64_t time = reader->has_times ? prefix.time : 0;
    if (size < needed)
        return 0;
    if (prefix.id == CODE_LOAD && needed > sizeof(struct load))
        take_load(reader, at, needed, time);
    else if (prefix.id == CODE_MOVE && needed >= sizeof(struct move))
        take_move(reader, at, time);
    return prefix.size;
}

size_t jitdump_read(struct code_reader *reader, const char *bytes, size_t size, bool)
{
    size_t done = 0;
    do {
        size_t passed = MIN(reader->skip, size - done);
        done += passed;
        reader->skip -= passed;
        if (reader->skip || reader->is_damaged)
            break;
        reader->skip = reader->has_header ? take_record(reader, bytes + done, size - done)
                                          : take_header(reader, bytes + done, size - done);
    } while (reader->skip);
    return reader->is_damaged ? size : done;
}
