/* Rules for x86-64 code that has neither unwind tables nor frame pointers, as musl's has not. */
#ifndef PMUSHIM_UNWIND_READ_AHEAD_H
#define PMUSHIM_UNWIND_READ_AHEAD_H

#include "runtime/sigsafe/common.h"
#include "runtime/sigsafe/unwind/rule.h"

/* Follows the code from an instruction to a return, and adds up what it does to sp and fp on the
 * way. It reads only within `code`. Gives RULE_NO_TABLE if it finds no way. Past a call that never
 * returns it runs into another function, so the caller must check where the rule leads. Only one
 * thread at a time may call this. */
struct rule read_ahead(struct range code, uintptr_t address);

#endif
