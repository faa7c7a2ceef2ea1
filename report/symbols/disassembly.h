/* Turns x86-64 and aarch64 code into text, whichever machine the tool runs on. */
#ifndef PMUSHIM_REPORT_SYMBOLS_DISASSEMBLY_H
#define PMUSHIM_REPORT_SYMBOLS_DISASSEMBLY_H

#include <stdint.h>

#include "report/util/memory.h"

struct instruction {
    uint64_t address;
    uint64_t target; /* of a direct jump or call, or 0 */
    uint8_t size;
    char text[111];
};

struct instructions {
    struct instruction *at; /* for free() */
    size_t count, capacity;
};

struct code {
    unsigned machine; /* EM_X86_64 ... */
    uint64_t address;
    const uint8_t *bytes;
    size_t size;
};

/* Adds instructions that cover all the code, with no hole. Returns nullptr, or says why it cannot.
 */
const char *disassemble(struct instructions *list, struct code code, bool intel);

#endif
