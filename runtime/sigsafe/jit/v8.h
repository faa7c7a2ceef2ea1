/* Names JavaScript functions from V8's own heap, so V8 needs no flag: any flag would have it refuse
 * its code caches. Objects are tagged words, and none is trusted. */
#ifndef PMUSHIM_JIT_V8_H
#define PMUSHIM_JIT_V8_H

#include "runtime/sigsafe/jit/letters.h"

/* What differs between versions. It is set once, before any sample, and all zero without V8. */
extern struct v8_layout {
    uintptr_t library;                    /* an address in the module that holds V8 */
    int32_t function_shared;              /* where a function has the part that closures share */
    int32_t shared_flags;                 /* where that part has its flags */
    int32_t scope_header, scope_variable; /* words before a scope's flags; from those to its rest */
    int32_t shared_type, script_type, scope_type, first_other_type; /* strings come first */
    uintptr_t wasm_marker, regexp_marker; /* what their frames have instead of a context, or 0 */
} v8_layout;

/* The frame that stands for a function in all its tiers, or 0 if it is none that has a script. */
uintptr_t v8_function_frame(struct peek *peek, uintptr_t function);

/* The frame that stands for all code whose frames have this marker, or 0. */
uintptr_t v8_kind_frame(uintptr_t marker);

/* Returns false if the frame no longer stands for anything. */
bool v8_write_name(struct peek *peek, uintptr_t frame, struct text *name);

/* V8 may run its built-in code from a copy. Returns where pc lies in the original, which has
 * symbols, or 0 if it is not in such code. */
uintptr_t v8_builtin_at(struct peek *peek, uintptr_t pc, bool is_generated);

/* For the files of this folder: the line and the column of a position, both from 0. The same key
 * must mean the same source. */
struct v8_place {
    uint32_t line, column;
};
struct v8_place v8_place_in(struct peek *peek, struct letters source, uint64_t key,
                            size_t position);

#endif
