/* Stores samples, each with only those frames that its stream's tree of stacks still lacks. */
#ifndef PMUSHIM_STORE_STACK_TREE_H
#define PMUSHIM_STORE_STACK_TREE_H

#include "runtime/sigsafe/store/stream.h"

/* A frame is a user address, a kernel address, or, below this, an enum mark. */
enum { FRAME_FIRST_ADDRESS = 4096 };

struct sample {
    unsigned event;
    uint64_t time, weight;
    const uintptr_t *frames; /* leaf first */
    size_t depth;
    bool is_unheld; /* its libraries may be going, so it is cut unless the tree has its stack */
};

/* Returns false when the store is full; the caller counts the drop. */
bool stack_tree_add_sample(struct stream *stream, const struct sample *sample);

#endif
