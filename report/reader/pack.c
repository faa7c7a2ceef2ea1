#include "report/reader/pack.h"

#include <libdeflate.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>
#include <zlib.h>

#include "report/util/file.h"

static const char magic[8] = "PMUPACK";

enum { PIECE_SIZE = 1 << 16, MEMBER_SIZE = 1 << 20, LEVEL = 6 };

/* These are stored: add, never renumber. */
enum entry_kind { ENTRY_END, ENTRY_NAMES, ENTRY_RUN, ENTRY_PROFILE, ENTRY_OVERFLOW };

/* Followed by the name and the contents. */
struct entry {
    uint32_t kind, name_size;
    uint64_t size;
};

/* libdeflate is several times as fast as zlib, but cannot stream. So the pack is a row of gzip
 * members, which is one gzip stream to a reader. */
struct packer {
    FILE *out;
    struct libdeflate_compressor *compressor;
    size_t used;
    uint8_t plain[MEMBER_SIZE], packed[2 * MEMBER_SIZE];
};

static void put_member(struct packer *packer)
{
    size_t size = libdeflate_gzip_compress(packer->compressor, packer->plain, packer->used,
                                           packer->packed, sizeof packer->packed);

    fwrite(packer->packed, 1, size, packer->out);
    packer->used = 0;
}

static void put_bytes(struct packer *packer, const void *bytes, size_t size)
{
    for (size_t done = 0, part; done < size; done += part) {
        if (packer->used == MEMBER_SIZE)
            put_member(packer);
        part = MIN(size - done, MEMBER_SIZE - packer->used);
        memcpy(packer->plain + packer->used, (const char *)bytes + done, part);
        packer->used += part;
    }
}

static void put_entry(struct packer *packer, enum entry_kind kind, const char *name,
                      const void *data, size_t size)
{
    struct entry entry = {kind, (uint32_t)strlen(name), size};

    put_bytes(packer, &entry, sizeof entry);
    put_bytes(packer, name, entry.name_size);
    put_bytes(packer, data, size);
}

static bool put_all(struct packer *packer, const struct recording *recording, const char *names)
{
    put_bytes(packer, magic, sizeof magic);
    put_entry(packer, ENTRY_NAMES, "", names, strlen(names));
    put_entry(packer, ENTRY_OVERFLOW, "", &recording->overflow, sizeof recording->overflow);
    VEC_EACH (run, &recording->runs)
        put_entry(packer, ENTRY_RUN, *run, "", 0);
    VEC_EACH (profile, &recording->profiles) {
        put_entry(packer, ENTRY_PROFILE, basename(profile->path), profile->data, profile->size);
        profile_rest(profile);
    }
    put_entry(packer, ENTRY_END, "", "", 0);
    put_member(packer);
    return !ferror(packer->out);
}

bool pack_write(int fd, const struct recording *recording, const char *names)
{
    struct packer *packer = memory_zeroed(1, sizeof *packer);

    packer->out = fdopen(fd, "w");
    packer->compressor = libdeflate_alloc_compressor(LEVEL);

    bool written = packer->out && packer->compressor && put_all(packer, recording, names);
    written &= (packer->out ? fclose(packer->out) : close(fd)) == 0;
    libdeflate_free_compressor(packer->compressor);
    free(packer);
    return written;
}

/* Returns up to *size bytes and a NUL, for free(), and sets how many there were. The buffer grows
 * with what arrives, so a false size costs nothing. */
static char *take_bytes(gzFile file, uint64_t *size)
{
    char *bytes = nullptr;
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
            recording_add_overflow(recording, memcpy(&(struct format_overflow){}, data, size));
        if (entry->kind == ENTRY_RUN && (!choice->run || strcmp(choice->run, name) == 0))
            VEC_PUSH(&recording->runs, memory_text(name));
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
    gzFile file = fd < 0 ? nullptr : gzdopen(fd, "rb");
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
