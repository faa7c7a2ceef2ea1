/* x86-64. Include arch.h instead. */
#ifndef PMUSHIM_ARCH_X86_64_H
#define PMUSHIM_ARCH_X86_64_H

#define ARCH_NAME "x86_64"
#define ARCH_AUDIT AUDIT_ARCH_X86_64
#define ARCH_VDSO_CLOCK "__vdso_clock_gettime"

enum {
    ARCH_REGISTERS = 16,
    ARCH_FP = 6,
    ARCH_SP = 7,
    ARCH_AUX = 3, /* rbx: the loader's lazy binding keeps its frame there */
    ARCH_RED_ZONE = 128,
    ARCH_SYSCALL_SIZE = 2,
    ARCH_MIN_SIGNAL_STACK = 2048,
    ARCH_SIGNAL_CONTEXT = 0, /* where the context lies, from the signal trampoline's sp */
    ARCH_SIGNAL_RETURN_SIZE = 9,
    ARCH_CALL_SIZE = 7,   /* the most that arch_follows_call reads */
    ARCH_CALL_PUSHES = 1, /* a call leaves its return address on the stack, not in ARCH_AUX */
    ARCH_SIGNS_RETURNS = 0,
    ARCH_RESTORER_FLAG = 0x04000000,
};

void arch_signal_return(void);
#define ARCH_RESTORER arch_signal_return

static inline long arch_syscall(long number, const long *argument)
{
    register long r10 __asm__("r10") = argument[3];
    register long r8 __asm__("r8") = argument[4];
    register long r9 __asm__("r9") = argument[5];
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(argument[0]), "S"(argument[1]), "d"(argument[2]), "r"(r10), "r"(r8),
                       "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

/* Whether setting the processor's timer traps to a hypervisor. */
static inline bool arch_timers_are_costly(void)
{
    unsigned leaf = 1, unused, features;
    __asm__("cpuid" : "+a"(leaf), "=c"(features), "=d"(unused) : : "rbx");
    return features >> 31;
}

static inline uintptr_t arch_pc(const mcontext_t *context)
{
    return (uintptr_t)context->gregs[REG_RIP];
}

static inline uintptr_t arch_register(const mcontext_t *context, unsigned number)
{
    static const uint8_t place[ARCH_REGISTERS] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP,
        REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
    return (uintptr_t)context->gregs[place[number]];
}

static inline void arch_make_context(mcontext_t *context, uintptr_t pc, uintptr_t sp, uintptr_t fp,
                                     uintptr_t first_argument, uintptr_t others)
{
    for (size_t i = 0; i < NGREG; i++)
        context->gregs[i] = (greg_t)others;
    context->gregs[REG_RDI] = (greg_t)first_argument; /* vfork keeps its return address there */
    context->gregs[REG_RIP] = (greg_t)pc;
    context->gregs[REG_RSP] = (greg_t)sp;
    context->gregs[REG_RBP] = (greg_t)fp;
}

/* What the interrupted code will see as the result of a system call, if it was in one. */
static inline long arch_result(const mcontext_t *context)
{
    return (long)context->gregs[REG_RAX];
}

/* The system call that the kernel has set up to be made again, or -1. Making it set rcx. */
static inline long arch_restarted_call(const mcontext_t *context)
{
    const greg_t *registers = context->gregs;
    bool restarted = registers[REG_RCX] == registers[REG_RIP] + ARCH_SYSCALL_SIZE &&
                     memcmp((void *)registers[REG_RIP], "\x0f\x05", ARCH_SYSCALL_SIZE) == 0;
    return restarted ? (long)registers[REG_RAX] : -1;
}

/* If a system call has just failed with EINTR, gives its first and fourth arguments. */
static inline bool arch_failed_call(const mcontext_t *context, long *first, long *fourth)
{
    *first = (long)context->gregs[REG_RDI];
    *fourth = (long)context->gregs[REG_R10];
    return context->gregs[REG_RAX] == -EINTR && context->gregs[REG_RCX] == context->gregs[REG_RIP];
}

static inline void arch_repeat_call(mcontext_t *context, long number)
{
    context->gregs[REG_RAX] = number;
    context->gregs[REG_RIP] -= ARCH_SYSCALL_SIZE;
}

static inline void arch_finish_call(mcontext_t *context, long result)
{
    context->gregs[REG_RAX] = result;
    context->gregs[REG_RIP] += ARCH_SYSCALL_SIZE;
}

/* The floating-point modes and exception flags. */
static inline uint64_t arch_float_state(void)
{
    return __builtin_ia32_stmxcsr();
}

static inline void arch_set_float_state(uint64_t state)
{
    __builtin_ia32_ldmxcsr((unsigned)state);
}

/* Mends the pointers within a signal frame that was copied this far. */
static inline void arch_move_context(mcontext_t *context, uintptr_t distance)
{
    if (context->fpregs)
        context->fpregs = (fpregset_t)((uintptr_t)context->fpregs + distance);
}

static inline uintptr_t arch_strip_pointer(uintptr_t address)
{
    return address;
}

/* mov $SYS_rt_sigreturn, %rax; syscall */
static inline bool arch_is_signal_return(const uint8_t *code)
{
    return memcmp(code, "\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05", ARCH_SIGNAL_RETURN_SIZE) == 0;
}

/* Stubs are known by the return address on top of the stack, not by their code. */
static inline bool arch_ends_stub(const uint8_t *)
{
    return false;
}

/* Whether a direct call, or an indirect one of any length, ends just before code. */
static inline bool arch_follows_call(const uint8_t *code)
{
    for (int length = 2; length <= ARCH_CALL_SIZE; length++)
        if (code[-length] == 0xff && (code[1 - length] & 0x38) == 0x10)
            return true;
    return code[-5] == 0xe8;
}

/* Where the call that ends just before code goes, if it is a direct one; else 0. */
static inline uintptr_t arch_call_target(const uint8_t *code)
{
    int32_t distance;
    memcpy(&distance, code - sizeof distance, sizeof distance);
    return code[-5] == 0xe8 ? (uintptr_t)code + (uintptr_t)(intptr_t)distance : 0;
}

/* Whether code moves the stack pointer by a varying amount: it subtracts a register, or aligns. */
static inline bool arch_varies_frame(const uint8_t *code, size_t length)
{
    for (size_t i = 0; i + 3 <= length; i++)
        if ((code[i] & 0xfb) == 0x48 && ((code[i + 1] == 0x29 && (code[i + 2] & 0xc7) == 0xc4) ||
                                         ((code[i + 1] & 0xfd) == 0x81 && code[i + 2] == 0xe4)))
            return true;
    return false;
}

/* The room below its frame record that a function's first bytes make: sub $N, %rsp. */
static inline size_t arch_variables_size(const uint8_t *code, size_t length)
{
    int32_t size = 0;
    for (size_t i = 0; i + 4 <= length && !size; i++) {
        if (memcmp(code + i, "\x48\x83\xec", 3) == 0)
            size = code[i + 3] & 0x7f;
        else if (i + 7 <= length && memcmp(code + i, "\x48\x81\xec", 3) == 0)
            memcpy(&size, code + i + 3, sizeof size);
    }
    return size > 0 ? (size_t)size : 0;
}

#endif
