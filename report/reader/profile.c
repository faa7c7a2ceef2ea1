/* Reads a profile's header and finds its chunks. */
#include "report/reader/profile.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "report/reader/writer.h"
#include "report/util/file.h"
#include "report/util/mapping.h"

enum { WORTH_MAPPING = 64 << 10, SHORTEST_HEADER = offsetof(struct format_header, image) };

/* Also clears the fields that this header is too short to have. */
static const char *check_header(struct format_header *header, size_t size)
{
    if (size < SHORTEST_HEADER || (size < sizeof *header && size < header->header_size))
        return "it is truncated inside its header";
    if (memcmp(header->magic, FORMAT_MAGIC, sizeof header->magic) != 0)
        return "its header is damaged, or it is not a profile";
    if (header->version > FORMAT_VERSION)
        return "a newer pmushim wrote it, or it is damaged; read it with that release";
    if (header->header_size < SHORTEST_HEADER || header->header_size % FORMAT_ALIGN)
        return "its header is damaged";
    if (header->header_size < sizeof *header)
        memset((char *)header + header->header_size, 0, sizeof *header - header->header_size);
    return nullptr;
}

bool profile_is_chunk(const struct format_chunk *chunk)
{
    return chunk->check == (FORMAT_CHUNK_CHECK ^ chunk->size ^ chunk->stream) &&
           chunk->size >= sizeof *chunk && chunk->size % FORMAT_ALIGN == 0 &&
           chunk->used <= chunk->size - sizeof *chunk;
}

static int by_stream(const void *left, const void *right)
{
    const struct profile_chunk *a = left, *b = right;

    return a->stream != b->stream ? ORDER(a->stream, b->stream) : ORDER(a->start, b->start);
}

static void find_chunks(struct profile *profile)
{
    size_t at = profile->header.header_size;
    struct format_chunk chunk;

    while (at + sizeof chunk <= profile->size) {
        memcpy(&chunk, profile->data + at, sizeof chunk);
        if (!profile_is_chunk(&chunk)) {
            profile->damaged = true;
            at += FORMAT_ALIGN;
            continue;
        }
        size_t start = at + sizeof chunk, end = start + chunk.used;
        if (end > profile->size) {
            profile->truncated = true;
            end = profile->size;
        }
        VEC_PUSH(&profile->chunks,
                 (struct profile_chunk){start, end, chunk.stream, profile->damaged, 0});
        at += chunk.size;
    }
    VEC_SORT(&profile->chunks, by_stream);
}

void profile_adopt(struct profile *profile, const char *path, uint8_t *data, size_t size)
{
    struct format_header *header = &profile->header;

    *profile = (struct profile){.path = memory_text(path), .size = size};
    profile->data = data;
    if (size)
        memcpy(header, data, size < sizeof *header ? size : sizeof *header);
    profile->unusable = check_header(header, size);
    if (profile->unusable)
        return;
    profile->truncated = size < header->used;
    profile->damaged = header->used < header->header_size;
    if (!profile->truncated && !profile->damaged)
        profile->size = header->used;
    find_chunks(profile);
}

static bool map_finished(struct profile *profile, const char *path, int fd,
                         const struct format_header *header, size_t size)
{
    if ((header->ending != ENDING_EXIT && header->ending != ENDING_ROTATED) ||
        size != header->used || size < WORTH_MAPPING)
        return false;

    uint8_t *data = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (data == MAP_FAILED)
        return false;
    mapping_guard();
    profile_adopt(profile, path, data, size);
    profile->mapped = true;
    profile_rest(profile);
    return true;
}

void profile_rest(const struct profile *profile)
{
    if (profile->mapped)
        madvise(profile->data, profile->size, MADV_DONTNEED);
}

void profile_read(struct profile *profile, const char *path)
{
    struct format_header header = {};
    struct stat status;
    int fd = file_open_regular(path, &status);

    if (fd < 0) {
        profile_adopt(profile, path, nullptr, 0);
        profile->unusable = fd == -EINVAL ? "it is not a regular file" : strerror(-fd);
        return;
    }
    /* A live file grows, so its header is read first: all that it announces is there by then. */
    size_t size = file_read_start(fd, &header, sizeof header);
    size_t header_bytes = size < header.header_size ? size : header.header_size;
    if (!check_header(&header, size) && fstat(fd, &status) == 0) {
        size = (size_t)status.st_size;
        if (header.used >= header.header_size && header.used < size)
            size = header.used;
    }
    if (!map_finished(profile, path, fd, &header, size)) {
        uint8_t *data = memory_resize(nullptr, size > header_bytes ? size : header_bytes, 1);
        size = file_read_start(fd, data, size);
        memcpy(data, &header, header_bytes);
        profile_adopt(profile, path, data, size);
    }
    close(fd);
}

void profile_read_start(struct profile *profile, const char *path)
{
    struct stat status;
    int fd = file_open_regular(path, &status);
    uint8_t *data = memory_resize(nullptr, WORTH_MAPPING, 1);

    profile_adopt(profile, path, data, fd < 0 ? 0 : file_read_start(fd, data, WORTH_MAPPING));
    if (fd >= 0)
        close(fd);
}

void profile_free(struct profile *profile)
{
    free(profile->path);
    if (profile->mapped)
        munmap(profile->data, profile->size);
    else
        free(profile->data);
    free(profile->chunks.at);
}

bool profile_peek(const char *path, struct format_header *header)
{
    struct stat status;
    int fd = file_open_regular(path, &status);

    if (fd < 0)
        return false;
    size_t size = file_read_start(fd, header, sizeof *header);
    close(fd);
    return !check_header(header, size);
}

uint64_t profile_peek_start(const char *path)
{
    struct format_header header = {};

    return profile_peek(path, &header) ? header.start_realtime : 0;
}

bool profile_is_running(const char *path, const struct format_header *header)
{
    /* A pid alone proves nothing, but only the writer maps the profile, whose name is unique. */
    char *mapped =
        header->ending == ENDING_NONE ? writer_profile(header->pid, basename(path)) : nullptr;
    bool running = mapped != nullptr;

    free(mapped);
    return running;
}

const char *profile_info(const struct profile *profile, const char *key)
{
    struct record_cursor cursor = {.profile = profile};
    struct record record;

    while (record_next(&cursor, &record) && !profile->chunks.at[cursor.next_chunk - 1].stream)
        if (record.type == RECORD_INFO && strcmp(record.info.key, key) == 0)
            return record.info.value;
    return "";
}
