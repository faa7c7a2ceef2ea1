/* Splits x86-64 instructions, short of the vector extensions that begin with AVX. */
#ifndef PMUSHIM_UNWIND_INSTRUCTION_H
#define PMUSHIM_UNWIND_INSTRUCTION_H

#include "runtime/sigsafe/common.h"

enum {
    INSTRUCTION_MAX_READ = 24,
    INSTRUCTION_ESCAPED = 0x100, /* added to an opcode that follows 0f */
    INSTRUCTION_NONE = 0xff,     /* for a register that is not named */
};

/* Registers go by their numbers in the encoding. */
struct instruction {
    uint16_t opcode;
    uint8_t size;
    uint8_t reg;    /* the first register operand, or the rest of the opcode */
    uint8_t direct; /* the second operand, if that is a register */
    uint8_t base;   /* or, if it lies at a register plus `displacement`, that one */
    bool has_index;
    int32_t displacement, immediate;
};

/* Returns false for an instruction that it does not know. */
bool instruction_read(const uint8_t *code, struct instruction *instruction);

#endif
