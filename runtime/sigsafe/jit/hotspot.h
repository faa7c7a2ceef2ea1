/* Finds and names the code of a HotSpot JVM from the JVM's own tables, so it needs no flag and no
 * agent. An address that may be wrong is checked before it is followed. */
#ifndef PMUSHIM_JIT_HOTSPOT_H
#define PMUSHIM_JIT_HOTSPOT_H

#include "runtime/sigsafe/store/stream.h"

/* A piece of the code cache: a compiled method, the interpreter or some stubs. */
struct blob {
    uintptr_t address;
    struct range extent; /* all of it can be read */
    uintptr_t code;
    uintptr_t frame_complete; /* from here on its frame is built */
    size_t frame_size;        /* in bytes, with the return address; 0 if it has no fixed frame */
    uintptr_t method;         /* or 0 */
    bool is_interpreter;
};

bool hotspot_find_blob(uintptr_t address, struct blob *blob);

/* The frame that stands for a method in all its tiers, or 0 if this is no method. One from the
 * stack, unlike one from a blob, may be any stale word. */
uintptr_t hotspot_method_frame(uintptr_t method, bool is_from_stack);

/* Writes the methods that were inlined at pc, innermost first, and returns how many. pc is a return
 * address, or else is_interrupted. */
size_t hotspot_inlined(const struct blob *blob, uintptr_t pc, bool is_interrupted,
                       uintptr_t *frames, size_t room);

/* Stores the name of a method's frame or of an address in a blob. Returns false for any other. */
bool hotspot_record(struct stream *stream, uintptr_t frame);

#endif
