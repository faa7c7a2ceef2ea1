/* Stores the names of generated code in the profile. */
#ifndef PMUSHIM_JIT_CODE_RECORD_H
#define PMUSHIM_JIT_CODE_RECORD_H

#include "runtime/sigsafe/store/stream.h"

/* When the process began, on CLOCK_MONOTONIC, and its effective user then. */
extern uint64_t code_record_began;
extern long code_record_first_user;

void code_record(struct stream *stream, const struct format_code *code, const char *name,
                 size_t length);

/* Adds a line for the user: a path and what is wrong with it. */
void code_record_problem(struct stream *stream, const char *path, const char *rest);

/* Whether code has been named near an address. It may be wrong only by saying yes. */
bool code_record_is_near(uintptr_t address);

#endif
