/* Follows a growing perf map or jitdump file, and copies the names in it to the profile.
 * One thread at a time may use one, with signals blocked. */
#ifndef PMUSHIM_JIT_CODE_FILE_H
#define PMUSHIM_JIT_CODE_FILE_H

#include <sys/stat.h>

#include "runtime/sigsafe/jit/code_reader.h"
#include "runtime/sigsafe/store/stream.h"

enum { CODE_FILE_SIGHTINGS = 32, CODE_FILE_TAIL = 64 };

/* How far a file has been read, and the bytes just before, which show if it was written anew. */
struct code_place {
    uint64_t offset;
    char tail[CODE_FILE_TAIL];
};

/* Set read and path, and zero the rest. */
struct code_file {
    code_read *read;
    const char *path; /* nullptr while it is not known */
    struct code_reader reader;
    struct stat status; /* at the last look */
    struct code_place place;
    uint8_t number; /* for the index; 0 until it is needed */
    bool is_refused, is_reported;
    uint64_t last_read;
    /* A perf map has no times. The sizes that it was seen to have, and when, stand in for them. */
    struct sighting {
        uint64_t size, time;
    } unread[CODE_FILE_SIGHTINGS];
    size_t unread_count;
};

/* At the start of a process: what the file holds now is not about this one. */
void code_file_pass_over_present(struct code_file *file);

/* Notes whether the file has grown, and now and then copies a bounded part of what is new. */
void code_file_follow(struct code_file *file, struct stream *stream, uint64_t now);

/* Copies all that is new. With is_last, also a last line that has no end. */
void code_file_flush(struct code_file *file, struct stream *stream, uint64_t now, bool is_last);

/* Stores the name that the code at an address was given before this profile began, if any. */
void code_file_recall(struct stream *stream, uintptr_t address);

#endif
