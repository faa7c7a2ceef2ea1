/* aarch64. Include arch.h instead. */
#ifndef PMUSHIM_ARCH_AARCH64_H
#define PMUSHIM_ARCH_AARCH64_H

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/syscall.h>

#define ARCH_NAME "aarch64"
#define ARCH_AUDIT AUDIT_ARCH_AARCH64
#define ARCH_VDSO_CLOCK "__kernel_clock_gettime"
#define ARCH_RESTORER nullptr /* the vDSO has one */

enum {
    ARCH_REGISTERS = 32,
    ARCH_FP = 29,
    ARCH_SP = 31,
    ARCH_AUX = 30, /* the link register */
    ARCH_RED_ZONE = 0,
    ARCH_SYSCALL_SIZE = 4,
    ARCH_MIN_SIGNAL_STACK = 5120,
    ARCH_SIGNAL_CONTEXT = 128, /* where the context lies, from the signal trampoline's sp */
    ARCH_SIGNAL_RETURN_SIZE = 8,
    ARCH_CALL_SIZE = 4,   /* the most that arch_follows_call reads */
    ARCH_CALL_PUSHES = 0, /* a call leaves its return address in ARCH_AUX, not on the stack */
    ARCH_SIGNS_RETURNS = 1,
    ARCH_RESTORER_FLAG = 0,
};

static inline long arch_syscall(long number, const long *argument)
{
    register long x8 __asm__("x8") = number;
    register long x0 __asm__("x0") = argument[0];
    register long x1 __asm__("x1") = argument[1];
    register long x2 __asm__("x2") = argument[2];
    register long x3 __asm__("x3") = argument[3];
    register long x4 __asm__("x4") = argument[4];
    register long x5 __asm__("x5") = argument[5];
    __asm__ volatile("svc 0"
                     : "+r"(x0)
                     : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                     : "memory");
    return x0;
}

static inline bool arch_timers_are_costly(void)
{
    return false; /* a guest sets its own virtual timer */
}

static inline uintptr_t arch_pc(const mcontext_t *context)
{
    return context->pc;
}

static inline uintptr_t arch_register(const mcontext_t *context, unsigned number)
{
    return number == ARCH_SP ? context->sp : context->regs[number];
}

static inline void arch_make_context(mcontext_t *context, uintptr_t pc, uintptr_t sp, uintptr_t fp,
                                     uintptr_t first_argument, uintptr_t others)
{
    for (size_t i = 0; i < ARCH_SP; i++)
        context->regs[i] = i == ARCH_FP ? fp : others;
    context->regs[0] = first_argument;
    context->pc = pc;
    context->sp = sp;
}

/* What the interrupted code will see as the result of a system call, if it was in one. */
static inline long arch_result(const mcontext_t *context)
{
    return (long)context->regs[0];
}

/* The system call that the kernel has set up to be made again, or -1. One that is about to be made
 * for the first time looks the same, so those that never sleep are left out: nobody retries them.
 */
static inline long arch_restarted_call(const mcontext_t *context)
{
    long number = (long)context->regs[8];
    int command = (int)context->regs[1];
    int operation = command & FUTEX_CMD_MASK;
    if ((number == SYS_futex && operation != FUTEX_WAIT && operation != FUTEX_WAIT_BITSET) ||
        (number == SYS_fcntl && command != F_SETLKW && command != F_OFD_SETLKW))
        return -1;
    return memcmp((void *)context->pc, "\x01\x00\x00\xd4", ARCH_SYSCALL_SIZE) == 0 ? number : -1;
}

/* A call's result replaces its first argument, so no call can be repeated. */
static inline bool arch_failed_call(const mcontext_t *, long *first, long *fourth)
{
    *first = *fourth = 0;
    return false;
}

static inline void arch_repeat_call(mcontext_t *, long)
{
}

static inline void arch_finish_call(mcontext_t *context, long result)
{
    context->regs[0] = (unsigned long)result;
    context->pc += ARCH_SYSCALL_SIZE;
}

/* The floating-point exception flags. */
static inline uint64_t arch_float_state(void)
{
    uint64_t state;
    __asm__ volatile("mrs %0, fpsr" : "=r"(state));
    return state;
}

static inline void arch_set_float_state(uint64_t state)
{
    __asm__ volatile("msr fpsr, %0" : : "r"(state));
}

/* Mends the pointers within a signal frame that was copied this far. */
static inline void arch_move_context(mcontext_t *context, uintptr_t distance)
{
    enum { EXTRA_RECORD = 0x45585401 };
    struct record {
        uint32_t magic, size;
        uint64_t data; /* of the extra record: where the rest of a large frame lies */
    } *record = (void *)context->__reserved;
    while (record->magic && record->magic != EXTRA_RECORD)
        record = (void *)((char *)record + record->size);
    if (record->magic)
        record->data += distance;
}

/* Removes a return address's signature. xpaclri does nothing on a processor that cannot sign. */
static inline uintptr_t arch_strip_pointer(uintptr_t address)
{
    register uintptr_t x30 __asm__("x30") = address;
    __asm__("hint #7" : "+r"(x30));
    return x30;
}

/* mov x8, #SYS_rt_sigreturn; svc 0 */
static inline bool arch_is_signal_return(const uint8_t *code)
{
    return memcmp(code, "\x68\x11\x80\xd2\x01\x00\x00\xd4", ARCH_SIGNAL_RETURN_SIZE) == 0;
}

/* br x16 or br x17: the jump of a PLT entry or of a linker's veneer. */
static inline bool arch_ends_stub(const uint8_t *code)
{
    uint32_t instruction;
    memcpy(&instruction, code, sizeof instruction);
    return (instruction & ~0x20U) == 0xd61f0200;
}

/* Whether a bl or a blr ends just before code. */
static inline bool arch_follows_call(const uint8_t *code)
{
    uint32_t instruction;
    memcpy(&instruction, code - ARCH_CALL_SIZE, sizeof instruction);
    return (instruction & 0xfc000000) == 0x94000000 || (instruction & 0xfefff000) == 0xd63f0000;
}

/* Where the call that ends just before code goes, if it is a direct one; else 0. */
static inline uintptr_t arch_call_target(const uint8_t *code)
{
    uint32_t instruction;
    memcpy(&instruction, code - ARCH_CALL_SIZE, sizeof instruction);
    intptr_t distance = (int32_t)(instruction << 6) >> 4;
    return (instruction & 0xfc000000) == 0x94000000
               ? (uintptr_t)code - ARCH_CALL_SIZE + (uintptr_t)distance
               : 0;
}

/* Whether code subtracts a register from the stack pointer: sub sp, sp, xN. */
static inline bool arch_varies_frame(const uint8_t *code, size_t length)
{
    uint32_t instruction = 0;
    for (size_t i = 0; i + 4 <= length && (instruction & 0xffe003ff) != 0xcb2003ff; i += 4)
        memcpy(&instruction, code + i, sizeof instruction);
    return (instruction & 0xffe003ff) == 0xcb2003ff;
}

/* A frame record usually lies below the variables, so none can be passed over. */
static inline size_t arch_variables_size(const uint8_t *, size_t)
{
    return 0;
}

#endif
