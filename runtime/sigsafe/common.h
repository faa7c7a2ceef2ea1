/* Small things that the whole runtime uses. */
#ifndef PMUSHIM_SIGSAFE_COMMON_H
#define PMUSHIM_SIGSAFE_COMMON_H

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/param.h>

#include "include/units.h"

/* The other models may allocate on first use. This space comes out of every thread's stack. */
#define THREAD_LOCAL thread_local __attribute__((tls_model("initial-exec")))

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* 2^64 over the golden ratio: the top bits of a product depend on every bit of the other factor. */
constexpr uint64_t HASH_FACTOR = 0x9e3779b97f4a7c15;

static inline size_t hash_to_bits(uint64_t value, unsigned bits)
{
    return (size_t)((value * HASH_FACTOR) >> (64 - bits));
}

static inline uint64_t align_down(uint64_t value, uint64_t power_of_two)
{
    return value & ~(power_of_two - 1);
}

static inline uint64_t align_up(uint64_t value, uint64_t power_of_two)
{
    return align_down(value + power_of_two - 1, power_of_two);
}

static inline uint64_t minus_or_zero(uint64_t value, uint64_t less)
{
    return value > less ? value - less : 0;
}

/* Addresses come to us as numbers, from registers, tables and the kernel. */
static inline void *as_pointer(uintptr_t address)
{
    return (void *)address;
}

struct range {
    uintptr_t start, end;
};

static inline bool range_holds(struct range range, uintptr_t address, size_t size)
{
    return address >= range.start && address < range.end && size <= range.end - address;
}

#endif
