/* Keeps the names of the host's generated code in its profile, as samples land in it. A process
 * that is never seen in generated code pays for one stat call. Signals must be blocked. */
#ifndef PMUSHIM_JIT_JIT_H
#define PMUSHIM_JIT_JIT_H

#include "runtime/sigsafe/store/stream.h"

/* Set by the unwinder when it meets generated code; jit_follow clears it. */
extern THREAD_LOCAL bool jit_was_met;

/* Whether the runtime has been seen to write a perf map or a jitdump. */
extern atomic_bool jit_has_file;

/* For each new process, a forked one too, once it has a profile. Without it nothing is read. */
void jit_begin(bool will_rotate);

bool jit_has_jitdump(void);

/* For a frame in no module, before it becomes a node of the stream. */
void jit_name_frame(struct stream *stream, uintptr_t frame);

/* After a sample, if jit_was_met. time is the sample's. */
void jit_follow(struct stream *stream, uint64_t time);

/* Stores all that the runtime has written so far: before a fork, whose child may run the same code;
 * before the profile is replaced; and, with is_last, before it ends. */
void jit_flush(struct stream *stream, bool is_last);

#endif
