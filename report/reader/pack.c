#include "report/reader/pack.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "report/util/file.h"

static const char magic[8] = "PMUPACK";

enum { PIECE_SIZE = 1 << 16 };

/* These are stored: add, never renumber. */
enum entry_kind { ENTRY_END, ENTRY_NAMES, ENTRY_RUN, ENTRY_PROFILE, ENTRY_OVERFLOW };

/* Followed by the name and the contents. */
struct entry {
    uint32_t kind, name_size;
    uint64_t size;
};

static bool put_entry(gzFile file, enum entry_kind kind, const char *name, const void *data,
                      size_t size)
{
    struct entry entry = {kind, (uint32_t)strlen(name), size};

    return gzfwrite(&entry, sizeof entry, 1, file) == 1 &&
           gzfwrite(name, 1, entry.name_size, file) == entry.name_size &&
           gzfwrite(data, 1, size, file) == size;
}

bool pack_write(int fd, const struct recording *recording, const char *names)
{
    gzFile file = gzdopen(fd, "wb");
    bool written =
        file && gzfwrite(magic, sizeof magic, 1, file) == 1 &&
        put_entry(file, ENTRY_NAMES, "", names, strlen(names)) &&
        put_entry(file, ENTRY_OVERFLOW, "", &recording->overflow, sizeof recording->overflow);

    VEC_EACH (run, &recording->runs)
        written = written && put_entry(file, ENTRY_RUN, *run, "", 0);
    VEC_EACH (profile, &recording->profiles)
        written = written && put_entry(file, ENTRY_PROFILE, basename(profile->path), profile->data,
                                       profile->size);
    written = written && put_entry(file, ENTRY_END, "", "", 0);
    return (file ? gzclose(file) == Z_OK : close(fd) == 0) && written;
}

/* Returns up to *size bytes and a NUL, for free(), and sets how many there were. The buffer grows
 * with what arrives, so a false size costs nothing. */
static char *take_bytes(gzFile file, uint64_t *size)
{
    char *bytes = NULL;
    size_t done = 0, room;

    do {
        room = *size - done > done + PIECE_SIZE ? 2 * done + PIECE_SIZE : *size;
        bytes = memory_resize(bytes, room + 1, 1);
        done += gzfread(bytes + done, 1, room - done, file);
    } while (done == room && done < *size);
    bytes[done] = '\0';
    *size = done;
    return bytes;
}

static void keep_profile(struct recording *recording, const struct run_choice *choice,
                         const char *name, char *data, size_t size)
{
    char *path = memory_printf("%s/%s", choice->path, name);
    struct profile profile;

    profile_adopt(&profile, path, (uint8_t *)data, size);
    free(path);
    if (!choice->run || strcmp(choice->run, profile_info(&profile, INFO_RUN)) == 0)
        VEC_PUSH(&recording->profiles, profile);
    else
        profile_free(&profile);
}

static void take_entry(gzFile file, const struct entry *entry, struct recording *recording,
                       const struct run_choice *choice)
{
    uint64_t name_size = entry->name_size, size = entry->size;
    char *name = take_bytes(file, &name_size), *data = take_bytes(file, &size);

    if (entry->kind == ENTRY_PROFILE) {
        keep_profile(recording, choice, name, data, size);
    } else if (entry->kind == ENTRY_NAMES) {
        VEC_PUSH(&recording->names, data);
    } else {
        if (entry->kind == ENTRY_OVERFLOW && size == sizeof recording->overflow)
            recording_add_overflow(recording, memcpy(&(struct format_overflow){0}, data, size));
        if (entry->kind == ENTRY_RUN && (!choice->run || strcmp(choice->run, name) == 0))
            VEC_PUSH(&recording->runs, memory_printf("%s", name));
        free(data);
    }
    free(name);
}

/* Returns false if the end, or the checksum after it, is not as it should be. */
static bool take_entries(gzFile file, struct recording *recording, const struct run_choice *choice)
{
    struct entry entry;
    int error = Z_ERRNO;

    while (gzfread(&entry, sizeof entry, 1, file) == 1 && entry.name_size <= NAME_MAX) {
        if (entry.kind == ENTRY_END) {
            if (gzgetc(file) < 0)
                gzerror(file, &error);
            break;
        }
        take_entry(file, &entry, recording, choice);
    }
    return error == Z_OK;
}

bool pack_read(struct recording *recording, const struct run_choice *choice)
{
    struct stat status;
    int fd = file_open_regular(choice->path, &status);
    gzFile file = fd < 0 ? NULL : gzdopen(fd, "rb");
    char start[sizeof magic];

    if (!file)
        return false;

    bool is_pack =
        gzfread(start, sizeof start, 1, file) == 1 && memcmp(start, magic, sizeof magic) == 0;
    bool whole = !is_pack || take_entries(file, recording, choice);
    gzclose(file);
    if (!whole)
        VEC_PUSH(&recording->notes,
                 memory_printf("%s is truncated or damaged; copy it again", choice->path));
    else if (is_pack && choice->run && !recording->profiles.count)
        recording->error =
            memory_printf("%s has no run \"%s\"; leave out --run", choice->path, choice->run);
    return is_pack;
}
