#include "runtime/sigsafe/jit/code_file.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>

#include "runtime/sigsafe/jit/code_index.h"
#include "runtime/sigsafe/jit/code_record.h"
#include "runtime/sigsafe/kernel/apart.h"
#include "runtime/sigsafe/kernel/descriptor.h"
#include "runtime/sigsafe/text.h"
#include "runtime/sigsafe/unwind/module.h"

enum { PIECE_SIZE = 16 << 10, PIECES_FOR_A_SAMPLE = 4, MOST_FILES = 8 };
constexpr uint64_t READ_EVERY_NS =
    20 * NS_PER_MS; /* opening the file costs as much as several samples */

struct copying {
    struct code_file *file;
    struct stream *stream;
    size_t pieces; /* that it may still read */
    bool is_last;
    int fd;
};

static char piece[PIECE_SIZE];
static char paths[MOST_FILES + 1][PATH_MAX]; /* by number; a forked child keeps its parent's */

static int open_file(const char *path)
{
    return descriptor_open(SYS_REQUEST(SYS_openat, AT_FDCWD, path,
                                       O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
}

static struct code_place place_at(int fd, uint64_t offset)
{
    struct code_place place = {.offset = offset};
    size_t size = MIN(offset, sizeof place.tail);
    sys_call(SYS_pread64, fd, place.tail, size, offset - size);
    return place;
}

static bool still_holds(int fd, const struct code_place *place)
{
    struct code_place now = place_at(fd, place->offset);
    return memcmp(now.tail, place->tail, sizeof now.tail) == 0;
}

static void go_back_to(struct code_file *file, struct code_place start)
{
    file->place = start;
    file->reader = (struct code_reader){};
}

/* Anyone may put a file in /tmp, or a link to a file that is not meant to be read. */
static bool is_own(const struct stat *status)
{
    return S_ISREG(status->st_mode) && status->st_nlink == 1 &&
           (status->st_uid == 0 || status->st_uid == sys_call(SYS_geteuid) ||
            status->st_uid == code_record_first_user);
}

static uint32_t hash_of(const char *name, size_t length)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < length; i++)
        hash = (hash + (uint8_t)name[i]) * HASH_FACTOR;
    return (uint32_t)(hash >> 32);
}

struct recalling {
    const struct code_entry *entry;
    struct stream *stream;
};

static void read_again(void *argument)
{
    static char name[CODE_NAME_MAX];
    const struct recalling *recalling = argument;
    const struct code_entry *entry = recalling->entry;
    size_t length = MIN(entry->length, sizeof name);
    int fd = open_file(paths[entry->file]);
    if (fd < 0)
        return;
    if (sys_call(SYS_pread64, fd, name, length, entry->offset) == (long)length &&
        hash_of(name, length) == entry->hash)
        code_record(recalling->stream,
                    &(struct format_code){entry->time, entry->start, entry->size, 0}, name, length);
    descriptor_close(fd);
}

void code_file_recall(struct stream *stream, uintptr_t address)
{
    const struct code_entry *entry = code_index_find(address);
    if (entry && code_index_is_earlier(entry) && code_record_is_new(entry->time))
        apart_run(read_again, &(struct recalling){entry, stream});
}

static uint8_t number_of(struct code_file *file)
{
    static uint8_t last;
    if (!file->number) {
        file->number = last = (uint8_t)(last % MOST_FILES + 1);
        struct text text = text_begin(paths[last], sizeof paths[last]);
        text_add(&text, file->path);
    }
    return file->number;
}

static void add_to_index(const struct copying *copying, const struct format_code *code,
                         const char *name, size_t length)
{
    struct code_entry entry = {};
    if (code->moved_from) {
        code_file_recall(copying->stream, code->moved_from);
        const struct code_entry *source = code_index_find(code->moved_from);
        entry = source ? *source : entry;
    } else {
        entry.offset = copying->file->place.offset + (uint64_t)(name - piece);
        entry.hash = hash_of(name, length);
        entry.length = (uint16_t)length;
        entry.file = number_of(copying->file);
    }
    entry.start = code->start;
    entry.size = (uint32_t)MIN(code->size, UINT32_MAX);
    entry.time = code->time;
    code_index_add(entry);
}

static void take(void *context, const struct format_code *code, const char *name, size_t length)
{
    const struct copying *copying = context;
    struct format_code dated = *code;
    uint64_t seen = copying->file->unread[0].time;
    /* A time outside the life of the process is from some other clock. */
    if (dated.time < code_record_began || dated.time > seen + NS_PER_SECOND)
        dated.time = seen;
    if (module_find(code->start))
        return;
    if (code_index_is_enabled)
        add_to_index(copying, &dated, name, length);
    code_record(copying->stream, &dated, name, length);
}

/* Returns whether it has read all that it can of the oldest sighting. */
static bool copy_piece(struct copying *copying)
{
    struct code_file *file = copying->file;
    uint64_t left = minus_or_zero(file->unread[0].size, file->place.offset);
    long size =
        sys_call(SYS_pread64, copying->fd, piece, MIN(left, sizeof piece), file->place.offset);
    bool is_all = size < (long)sizeof piece || left == sizeof piece;
    file->reader.take = take;
    file->reader.context = copying;
    file->place.offset += file->read(&file->reader, piece, (size_t)MAX(size, 0),
                                     is_all && copying->is_last && file->unread_count == 1);
    copying->pieces -= size == sizeof piece;
    return is_all;
}

static void copy_sightings(struct copying *copying)
{
    struct code_file *file = copying->file;
    if (!still_holds(copying->fd, &file->place)) {
        go_back_to(file, (struct code_place){});
        file->unread[0] = file->unread[file->unread_count - 1];
        file->unread_count = 1;
    }
    while (file->unread_count && copying->pieces)
        if (copy_piece(copying))
            memmove(file->unread, file->unread + 1, --file->unread_count * sizeof *file->unread);
    file->place = place_at(copying->fd, file->place.offset);
}

static void open_and_copy(void *argument)
{
    struct copying *copying = argument;
    struct stat status = {};
    copying->fd = open_file(copying->file->path);
    if (copying->fd < 0)
        return;
    if (sys_call(SYS_fstat, copying->fd, &status) == 0 && is_own(&status))
        copy_sightings(copying);
    descriptor_close(copying->fd);
}

static bool is_unchanged(const struct stat *before, const struct stat *now)
{
    return before->st_ino == now->st_ino && before->st_size == now->st_size &&
           before->st_mtim.tv_sec == now->st_mtim.tv_sec &&
           before->st_mtim.tv_nsec == now->st_mtim.tv_nsec;
}

static void add_sighting(struct code_file *file, uint64_t now)
{
    if (file->unread_count < CODE_FILE_SIGHTINGS)
        file->unread[file->unread_count++].time = now;
    file->unread[file->unread_count - 1].size = (uint64_t)file->status.st_size;
}

static void look(struct code_file *file, uint64_t now)
{
    struct stat status = {};
    if (!file->path ||
        sys_call(SYS_newfstatat, AT_FDCWD, file->path, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
        is_unchanged(&file->status, &status))
        return;
    if (status.st_ino != file->status.st_ino || status.st_size < file->status.st_size) {
        go_back_to(file, (struct code_place){});
        file->unread_count = 0;
    }
    file->status = status;
    file->is_refused = !is_own(&status);
    if (!file->is_refused)
        add_sighting(file, now);
}

void code_file_pass_over_present(struct code_file *file)
{
    if (sys_call(SYS_newfstatat, AT_FDCWD, file->path, &file->status, AT_SYMLINK_NOFOLLOW) != 0 ||
        !is_own(&file->status))
        return;
    int fd = open_file(file->path);
    if (fd < 0)
        return;
    go_back_to(file, place_at(fd, (uint64_t)file->status.st_size));
    descriptor_close(fd);
}

void code_file_follow(struct code_file *file, struct stream *stream, uint64_t now)
{
    struct copying copying = {file, stream, .pieces = PIECES_FOR_A_SAMPLE};
    look(file, now);
    if (file->is_refused && !file->is_reported)
        code_record_problem(stream, file->path,
                            " was not read: it is a link, or another user's; remove it");
    file->is_reported = file->is_refused;
    if (!file->unread_count || now - file->last_read < READ_EVERY_NS)
        return;
    apart_run(open_and_copy, &copying);
    if (copying.pieces)
        file->last_read = now;
}

void code_file_flush(struct code_file *file, struct stream *stream, uint64_t now, bool is_last)
{
    struct copying copying = {file, stream, .pieces = SIZE_MAX, .is_last = is_last};
    look(file, now);
    if (is_last && !file->unread_count && !file->is_refused &&
        file->place.offset < (uint64_t)file->status.st_size)
        add_sighting(file, now);
    if (file->unread_count)
        apart_run(open_and_copy, &copying);
}
