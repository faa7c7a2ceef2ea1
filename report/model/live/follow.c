/* Follows one profile: its new records, the totals that change in place, and its writer. */
#include <string.h>
#include <unistd.h>

#include "report/model/live/state.h"
#include "report/util/file.h"

constexpr uint64_t CHECK_INTERVAL = 2000000000; /* between looks for the writer of a quiet file */

static uint32_t take_thread(void *context, const struct thread *thread)
{
    struct live_stream *stream = context;

    return stream->thread = totals_set(stream->file, stream->thread, thread);
}

static void take_sample(void *context, const struct tally *sample, uint64_t)
{
    totals_add_sample(((struct live_stream *)context)->file, sample);
}

static struct live_stream *stream_of(struct followed *file, uint32_t id)
{
    uint32_t index = map_intern(&file->stream_ids, id, (uint32_t)file->streams.count);

    if (index == file->streams.count) {
        struct live_stream *stream = memory_zeroed(1, sizeof *stream);
        stream->file = file;
        stream->thread = NO_INDEX;
        stream->sink =
            (struct walk_sink){.thread = take_thread, .sample = take_sample, .context = stream};
        stream->walk = walk_open(&file->live->model, file->process, &stream->sink);
        VEC_PUSH(&file->streams, stream);
    }
    return file->streams.at[index];
}

static struct process *process_of(const struct followed *file)
{
    return &file->live->model.processes.at[file->process];
}

/* A thread that names itself and then waits takes no sample, so its record keeps the old name. The
 * kernel is asked, ever less often. */
static void freshen_name(struct live_stream *stream, struct format_thread *thread)
{
    if (thread->updated != stream->updated) {
        stream->updated = thread->updated;
        stream->quiet_looks = 0;
        *stream->name = '\0';
    }

    uint64_t looks = stream->quiet_looks++;
    if (stream->file->writer_seen && looks && !(looks & (looks - 1)))
        writer_thread_name(process_of(stream->file)->pid, thread->tid, stream->name);
    if (*stream->name)
        memcpy(thread->name, stream->name, sizeof thread->name);
}

static void reread_thread(struct live_stream *stream, int fd)
{
    struct {
        struct format_thread thread;
        struct format_cell cells[FORMAT_MAX_COUNTED];
    } body;
    size_t size = stream->thread_size < sizeof body ? stream->thread_size : sizeof body;

    if (fd < 0 || !stream->thread_at || file_read_at(fd, &body, size, stream->thread_at) != size)
        return;
    freshen_name(stream, &body.thread);
    walk_record(stream->walk,
                &(struct record){.type = RECORD_THREAD,
                                 .thread = body.thread,
                                 .cells = body.cells,
                                 .cell_count = (size - sizeof body.thread) / sizeof *body.cells});
    if (body.thread.flags & THREAD_FINAL)
        stream->thread_at = 0;
}

/* Returns whether it held more than samples and totals, which the model copies. */
static bool walk_piece(struct followed *file, const struct profile *part,
                       const struct profile_chunk *piece, int fd)
{
    bool is_new = map_find(&file->stream_ids, piece->stream) == NO_INDEX, more = false;
    struct live_stream *stream = stream_of(file, piece->stream);
    struct record record;

    if (piece->after_damage && !is_new)
        walk_record(stream->walk, &(struct record){.type = RECORD_LOSS});
    record_resume(&stream->cursor, part, piece);
    while (record_next(&stream->cursor, &record)) {
        if (record.type == RECORD_THREAD) {
            reread_thread(stream, fd); /* the one that this follows has its last totals by now */
            stream->thread = NO_INDEX;
            stream->updated = record.thread.updated;
            stream->quiet_looks = 1;
            *stream->name = '\0';
            stream->thread_at = (size_t)((const uint8_t *)record.cells - part->data) -
                                sizeof record.thread + piece->shift;
            stream->thread_size = sizeof record.thread + record.cell_count * sizeof *record.cells;
        }
        more |= record.type != RECORD_SAMPLE && record.type != RECORD_THREAD &&
                record.type != RECORD_SNAPSHOT;
        walk_record(stream->walk, &record);
    }
    return more;
}

static bool walk_part(struct followed *file, const struct profile *part, int fd)
{
    bool more = false;

    VEC_EACH (piece, &part->chunks)
        more |= walk_piece(file, part, piece, fd);
    return more;
}

/* Walks the part, and takes it over. */
static void use_part(struct followed *file, struct profile *part, int fd)
{
    if (walk_part(file, part, fd))
        VEC_PUSH(&file->live->parts, memcpy(memory_zeroed(1, sizeof *part), part, sizeof *part));
    else
        profile_free(part);
    *part = (struct profile){};
}

static void read_part(struct followed *file, int fd, struct profile *part)
{
    tail_read(&file->tail, fd, part);
    describe_more(&file->live->model, process_of(file), part);
}

/* A frame's module may be recorded in another stream, just after that stream was read. So a part
 * is walked only once the next has been described. */
static void take_parts(struct followed *file, int fd)
{
    struct profile first, second = {};

    read_part(file, fd, &first);
    if (!file->tail.broken && memcmp(&first.header, &file->header, sizeof file->header) != 0) {
        file->header = first.header;
        file->changed = file->live->now;
    }
    if (first.chunks.count)
        read_part(file, fd, &second);
    use_part(file, &file->held, fd);
    use_part(file, &first, fd);
    file->held = second;
    VEC_EACH (stream, &file->streams)
        reread_thread(*stream, file->tail.broken ? -1 : fd);
}

/* Returns false once the writer is gone. One in another pid namespace, on another machine or of
 * another user cannot be seen, and counts as running for as long as its file changes. */
static bool check_writer(struct followed *file, const char *path)
{
    struct process *process = process_of(file);
    const struct live *live = file->live;

    if (file->header.ending != ENDING_NONE) {
        process->running = false;
        return false;
    }
    if (file->changed != live->now && live->now - file->checked >= CHECK_INTERVAL) {
        file->checked = live->now;
        process->running = profile_is_running(path, &file->header);
        if (file->writer_seen && !process->running)
            return false;
        file->writer_seen = process->running;
    }
    if (!file->writer_seen)
        process->running = file->changed && live->now - file->changed <= live->options.window;
    return true;
}

struct followed *followed_open(struct live *live, uint32_t process)
{
    const struct profile *profile = live->model.processes.at[process].store->profile;
    struct followed *file = memory_zeroed(1, sizeof *file);

    *file = (struct followed){.live = live,
                              .process = process,
                              .header = profile->header,
                              .unseen = NO_INDEX,
                              .overflow = NO_INDEX};
    file->writer_seen = process_of(file)->running;
    tail_open(&file->tail, profile);
    walk_part(file, profile, -1);
    profile_rest(profile);
    totals_set_remainders(file);
    /* What was there before the watching began shows nothing about the present. */
    file->changed = live->beat_number > 1 ? live->now : 0;
    return file;
}

bool followed_update(struct followed *file)
{
    struct model *model = &file->live->model;
    const char *path = process_of(file)->store->profile->path;
    struct stat status;
    int fd = file_open_regular(path, &status);

    if (fd >= 0) {
        take_parts(file, fd);
        close(fd);
        totals_set_remainders(file);
        load_header(model, process_of(file), &file->header);
    }
    if (fd >= 0 && !file->tail.broken)
        /* A process may write a little after its ending, and takes that back if an exec fails. */
        return check_writer(file, path) || file->changed == file->live->now;
    use_part(file, &file->held, -1);
    process_of(file)->running = false;
    if (fd >= 0 || file->header.ending == ENDING_NONE)
        store_note(model, memory_printf("%s %s; showing what could be read", path,
                                        fd >= 0 ? "is truncated or damaged" : "is gone"));
    return false;
}

void followed_close(struct followed *file)
{
    bool whole = true;

    VEC_EACH (stream, &file->streams) {
        whole &= walk_close((*stream)->walk) && !(*stream)->cursor.damaged;
        free(*stream);
    }
    if (!whole && !file->tail.broken)
        store_note(&file->live->model, memory_printf("%s is damaged; showing what could be read",
                                                     process_of(file)->store->profile->path));
    free(file->streams.at);
    map_free(&file->stream_ids);
    profile_free(&file->held);
    tail_close(&file->tail);
    free(file);
}
