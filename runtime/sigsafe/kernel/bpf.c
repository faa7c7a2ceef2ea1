#include "runtime/sigsafe/kernel/bpf.h"

#include <string.h>

struct machine {
    uint32_t a, x, memory[BPF_MEMWORDS];
};

static bool load(uint32_t *target, const struct machine *machine, const struct sock_filter *step,
                 const struct seccomp_data *call)
{
    switch (BPF_MODE(step->code)) {
    case BPF_ABS:
        if (step->k > sizeof *call - sizeof *target)
            return false;
        memcpy(target, (const char *)call + step->k, sizeof *target);
        return true;
    case BPF_LEN:
        *target = sizeof *call;
        return true;
    case BPF_IMM:
        *target = step->k;
        return true;
    case BPF_MEM:
        *target = machine->memory[step->k % BPF_MEMWORDS];
        return true;
    default:
        return false;
    }
}

static bool compute(uint32_t *a, unsigned operation, uint32_t operand)
{
    switch (operation) {
        /* clang-format off */
    case BPF_ADD: *a += operand; return true;
    case BPF_SUB: *a -= operand; return true;
    case BPF_MUL: *a *= operand; return true;
    case BPF_AND: *a &= operand; return true;
    case BPF_OR:  *a |= operand; return true;
    case BPF_XOR: *a ^= operand; return true;
    case BPF_LSH: *a <<= operand % 32; return true;
    case BPF_RSH: *a >>= operand % 32; return true;
    case BPF_NEG: *a = -*a; return true;
    case BPF_DIV: *a /= operand ? operand : 1; return operand != 0;
    default: return false;
        /* clang-format on */
    }
}

static size_t jump(const struct sock_filter *step, uint32_t a, uint32_t operand)
{
    switch (BPF_OP(step->code)) {
        /* clang-format off */
    case BPF_JEQ:  return a == operand ? step->jt : step->jf;
    case BPF_JGT:  return a > operand ? step->jt : step->jf;
    case BPF_JGE:  return a >= operand ? step->jt : step->jf;
    case BPF_JSET: return a & operand ? step->jt : step->jf;
    default:       return step->k;
        /* clang-format on */
    }
}

uint32_t bpf_run(const struct sock_filter *program, size_t length, const struct seccomp_data *call)
{
    struct machine machine = {};
    bool valid = true;
    for (size_t next = 0; valid && next < length;) {
        const struct sock_filter *step = &program[next++];
        uint32_t operand = BPF_SRC(step->code) == BPF_X ? machine.x : step->k;
        switch (BPF_CLASS(step->code)) {
        case BPF_LD:
            valid = load(&machine.a, &machine, step, call);
            break;
        case BPF_LDX:
            valid = load(&machine.x, &machine, step, call);
            break;
        case BPF_ST:
            machine.memory[step->k % BPF_MEMWORDS] = machine.a;
            break;
        case BPF_STX:
            machine.memory[step->k % BPF_MEMWORDS] = machine.x;
            break;
        case BPF_ALU:
            valid = compute(&machine.a, BPF_OP(step->code), operand);
            break;
        case BPF_JMP:
            next += jump(step, machine.a, operand);
            break;
        case BPF_RET:
            return BPF_RVAL(step->code) == BPF_A ? machine.a : step->k;
        default:
            if (BPF_MISCOP(step->code) == BPF_TAX)
                machine.x = machine.a;
            else
                machine.a = machine.x;
        }
    }
    return SECCOMP_RET_KILL_PROCESS;
}
