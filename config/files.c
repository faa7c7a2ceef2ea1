#include "config/files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Older C libraries declare neither getdents64 nor its record. */
struct kernel_entry {
    uint64_t inode, offset;
    uint16_t size;
    uint8_t type;
    char name[];
};

int folder_open(int parent, const char *path)
{
    int folder = openat(parent, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    return folder < 0 ? -errno : folder;
}

void folder_close(int folder)
{
    if (folder >= 0)
        close(folder);
}

long file_load(int folder, const char *path, char *buffer, size_t size)
{
    int file = openat(folder, path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    size_t used = 0;
    ssize_t got = 1;

    if (file < 0)
        return -errno;
    while (used < size && (got > 0 || (got < 0 && errno == EINTR))) {
        got = read(file, buffer + used, size - used);
        used += got > 0 ? (size_t)got : 0;
    }
    long result = got < 0 ? -errno : used == size ? -EFBIG : (long)used;
    close(file);
    if (used < size)
        buffer[used] = '\0';
    return result;
}

struct span file_text(int folder, const char *path, char *buffer, size_t size)
{
    long got = file_load(folder, path, buffer, size);

    return span_trim((struct span){buffer, got < 0 ? 0 : (size_t)got});
}

bool file_integer(int folder, const char *path, uint64_t *value)
{
    char buffer[32];

    return span_integer(file_text(folder, path, buffer, sizeof buffer), 10, value);
}

const char *folder_next(struct folder_walk *walk)
{
    if (walk->folder < 0 || (!walk->end && lseek(walk->folder, 0, SEEK_SET) < 0))
        return nullptr;
    for (;;) {
        if (walk->at == walk->end) {
            long got = syscall(SYS_getdents64, walk->folder, walk->entries, sizeof walk->entries);
            if (got <= 0)
                return nullptr;
            walk->at = 0;
            walk->end = (size_t)got;
        }
        const struct kernel_entry *entry = (const void *)(walk->entries + walk->at);
        walk->at += entry->size;
        if (entry->name[0] != '.')
            return entry->name;
    }
}

bool folder_find(int folder, struct span name, char *found, size_t size)
{
    struct folder_walk walk = {.folder = folder};

    for (const char *entry; (entry = folder_next(&walk));)
        if (span_is(name, entry))
            return span_copy(found, size, span_of(entry));
    return false;
}
