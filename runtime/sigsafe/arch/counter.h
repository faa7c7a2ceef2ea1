/* Reads a hardware counter from user space. The caller has the kernel's word that it may. */
#ifndef PMUSHIM_ARCH_COUNTER_H
#define PMUSHIM_ARCH_COUNTER_H

#include <linux/perf_event.h>
#include <stdint.h>

#if defined(__x86_64__)

static inline void arch_counter_ask(const struct perf_event_attr *attr)
{
    (void)attr; /* mapping the event's page is the request */
}

/* Returns false for a register that holds no plain count, as Intel's slots and metrics do not. */
static inline bool arch_counter_read(uint32_t number, uint64_t *value)
{
    enum { GENERAL_COUNTERS = 64, FIXED = 1 << 30, PLAIN_FIXED = 3 };
    uint32_t low, high;
    if (number >= GENERAL_COUNTERS && number - FIXED >= PLAIN_FIXED)
        return false;
    __asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(number) : "memory");
    *value = (uint64_t)high << 32 | low;
    return true;
}

#else

/* The "rdpmc" term, which does nothing until kernel.perf_user_access is set. With the "long" term,
 * it would make some PMUs refuse the event. */
static inline void arch_counter_ask(struct perf_event_attr *attr)
{
    enum { LONG_TERM = 1, RDPMC_TERM = 2 };
    if (!(attr->config1 & LONG_TERM))
        attr->config1 |= RDPMC_TERM;
}

#define ARCH_READ(number, name)                                                                    \
    case number:                                                                                   \
        __asm__ volatile("mrs %0, " name : "=r"(*value) : : "memory");                             \
        return true;
#define ARCH_READ_1(n) ARCH_READ(n, "pmevcntr" #n "_el0")
#define ARCH_READ_5(a, b, c, d, e)                                                                 \
    ARCH_READ_1(a) ARCH_READ_1(b) ARCH_READ_1(c) ARCH_READ_1(d) ARCH_READ_1(e)

/* Returns false for a register that it does not know. */
static inline bool arch_counter_read(uint32_t number, uint64_t *value)
{
    switch (number) {
        ARCH_READ_5(0, 1, 2, 3, 4)
        ARCH_READ_5(5, 6, 7, 8, 9)
        ARCH_READ_5(10, 11, 12, 13, 14)
        ARCH_READ_5(15, 16, 17, 18, 19)
        ARCH_READ_5(20, 21, 22, 23, 24)
        ARCH_READ_5(25, 26, 27, 28, 29)
        ARCH_READ_1(30)
        ARCH_READ(31, "pmccntr_el0")
    default:
        return false;
    }
}

#endif

#endif
