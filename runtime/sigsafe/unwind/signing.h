/* Unwind tables for aarch64 mark where a function signs its return address, by an opcode that makes
 * libunwind 1.6 give up. We strip every return address anyway, so it is shown a no-op instead. */
#ifndef PMUSHIM_UNWIND_SIGNING_H
#define PMUSHIM_UNWIND_SIGNING_H

#include "runtime/sigsafe/unwind/module.h"

/* The opcodes that are still to be read: those that a function shares with others, and its own. */
struct signing_scan {
    struct range opcodes[2];
};

/* Takes the address of a function's entry in .eh_frame. */
struct signing_scan signing_scan_begin(const struct module *module, uintptr_t description);

/* Blanks the marks in the word that was read at an address. Opcodes must be read in order. */
uint64_t signing_hide_marks(struct signing_scan *scan, uintptr_t address, uint64_t word);

#endif
