/* How to step from the frame at one address to its caller. */
#ifndef PMUSHIM_UNWIND_RULE_H
#define PMUSHIM_UNWIND_RULE_H

#include <stdint.h>

#include "runtime/sigsafe/arch/arch.h"

enum rule_kind {
    RULE_NO_TABLE, /* only the frame pointer is left to try */
    RULE_PLAIN,    /* sp is from sp or fp; pc is saved below it; fp and aux are too, or unchanged */
    RULE_GENERAL,
    RULE_SIGNAL, /* the frame holds every register of the interrupted code */
    RULE_ROOT,
    RULE_BUSY, /* the tables cannot be read just now */
};

/* A base is a register of the frame, or one of these. */
enum { BASE_CALLER_SP = ARCH_REGISTERS, BASE_UNKNOWN, BASE_PC = UINT16_MAX };

/* The value base + offset, or the word at that address. */
struct place {
    int32_t offset;
    uint16_t base;
    uint16_t load;
};

/* The caller's registers. No padding, so that rules compare as bytes. */
struct rule {
    struct place sp, pc, fp, aux;
    int32_t lowest; /* plain: the lowest offset that it reads. general: added to sp after a load */
    uint32_t kind;
};

#endif
