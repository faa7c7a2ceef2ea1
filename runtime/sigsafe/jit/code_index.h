/* Remembers where the runtime's files name each piece of code, so that a window of a rotated run
 * takes only those earlier names that its samples need. Its size is fixed: code that is written
 * over is forgotten, and then that which has gone longest without a sample. One thread at a time.
 */
#ifndef PMUSHIM_JIT_CODE_INDEX_H
#define PMUSHIM_JIT_CODE_INDEX_H

#include "runtime/sigsafe/common.h"

struct code_entry {
    uint64_t start, time; /* no two have the same time */
    uint64_t offset;      /* of the name */
    uint32_t size;
    uint32_t hash; /* of the name, which shows if the file was written anew */
    uint32_t used; /* the index's own */
    uint16_t length;
    uint8_t file;
};

/* Set it only under rotation. It is cleared if there is no memory. */
extern bool code_index_is_enabled;

void code_index_add(struct code_entry entry);

/* The last entry to take in an address, or nullptr. It lasts until the next is added. */
const struct code_entry *code_index_find(uintptr_t address);

/* Whether an entry was added before the present profile began. */
bool code_index_is_earlier(const struct code_entry *entry);

#endif
