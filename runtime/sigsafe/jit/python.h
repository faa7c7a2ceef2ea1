/* Names Python functions from the interpreter's own frames, so Python runs exactly as it does
 * without us. Each call of the interpreter from C keeps an entry frame on the C stack, and that
 * says where in the native stack the frames above it belong. */
#ifndef PMUSHIM_JIT_PYTHON_H
#define PMUSHIM_JIT_PYTHON_H

#include "runtime/sigsafe/jit/letters.h"

enum { PYTHON_CODE_HEAD = 256 }; /* a code object has its file, then its name, within this */

/* What differs between versions. It is set once, before any sample, and all zero without Python. */
extern struct python_layout {
    uintptr_t code_type;
    size_t header; /* the size of what every object begins with; its type comes last */
    size_t code_name, code_file;
    size_t thread_frame;       /* where a thread has its innermost frame, or ... */
    bool is_indirect;          /* ... a pointer to that */
    unsigned string_kind;      /* the first bit of a string's kind */
    uintptr_t own_thread_at;   /* a thread-local variable, from python_origin; or else ... */
    void *(*own_thread)(void); /* These only read a variable. */
    void *(*interpreter)(void);
    void *(*first_thread)(void *interpreter);
} python_layout;

extern THREAD_LOCAL char python_origin;

/* The Python frames that one call from C has made, innermost first. */
struct python_call {
    uintptr_t frame;
    uintptr_t pointer; /* to that frame, in a version that has one */
    uintptr_t
        entry; /* its entry frame; or 0 if there is no call, or it has more than room frames */
};

/* The innermost call on this thread's stack, or on another's. */
struct python_call python_own_call(struct peek *peek, struct range stack, size_t room);
struct python_call python_others_call(struct peek *peek, struct range stack, size_t room);
struct python_call python_next_call(struct peek *peek, struct python_call call, struct range stack,
                                    size_t room);

/* Writes a frame for each function, and returns how many. */
size_t python_frames(struct peek *peek, struct python_call call, uintptr_t *frames, size_t room);

/* Returns false if the frame no longer stands for anything. */
bool python_write_name(struct peek *peek, uintptr_t frame, struct text *name);

#endif
