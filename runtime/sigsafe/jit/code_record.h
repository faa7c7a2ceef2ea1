/* Stores the names of generated code in the profile. */
#ifndef PMUSHIM_JIT_CODE_RECORD_H
#define PMUSHIM_JIT_CODE_RECORD_H

#include "runtime/sigsafe/store/stream.h"

/* When the process began, on CLOCK_MONOTONIC, and its effective user then. */
extern uint64_t code_record_began;
extern long code_record_first_user;

void code_record(struct stream *stream, const struct format_code *code, const char *name,
                 size_t length);

/* Says yes once for each key and profile, or again if the key has been forgotten. */
bool code_record_is_new(uint64_t key);
void code_record_forget(uint64_t key);

/* The frame for a function that is an object of its runtime's: its address, under some bits that
 * tell it from another which takes its place. */
enum { CODE_KEY_ADDRESS_BITS = 48, CODE_KEY_HASH_BITS = 14 };

static inline uintptr_t code_key(uintptr_t object, uint64_t hash)
{
    return FORMAT_CODE_KEY | hash_to_bits(hash, CODE_KEY_HASH_BITS) << CODE_KEY_ADDRESS_BITS |
           object;
}

static inline uintptr_t code_key_object(uintptr_t key)
{
    return key & ((UINT64_C(1) << CODE_KEY_ADDRESS_BITS) - 1);
}

/* Adds a line for the user: a path and what is wrong with it. */
void code_record_problem(struct stream *stream, const char *path, const char *rest);

/* Whether code has been named near an address. It may be wrong only by saying yes. */
bool code_record_is_near(uintptr_t address);
void code_record_add_area(uintptr_t address);

#endif
