/* Our reading of a seccomp filter agrees with the kernel's, on random programs. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#include "runtime/sigsafe/common.h"
#include "runtime/sigsafe/kernel/bpf.h"

enum { PROGRAMS = 150, CALLS = 20, RANDOM_STEPS = 24, CELLS = 2, NO_SECCOMP = 77 };

static unsigned short seed[3] = {2027, 1, 2};
static struct sock_filter steps[64];
static unsigned short length;

static uint32_t below(uint32_t limit)
{
    return (uint32_t)nrand48(seed) % limit;
}

static void add(uint16_t code, uint32_t k, uint32_t if_true, uint32_t if_false)
{
    steps[length++] = (struct sock_filter){code, (uint8_t)if_true, (uint8_t)if_false, k};
}

static void add_random_step(uint32_t steps_left)
{
    static const uint16_t operations[] = {BPF_ADD, BPF_SUB, BPF_MUL, BPF_AND,
                                          BPF_OR,  BPF_XOR, BPF_LSH, BPF_RSH};
    static const uint16_t tests[] = {BPF_JEQ, BPF_JGT, BPF_JGE, BPF_JSET};
    static const uint16_t moves[] = {BPF_MISC | BPF_TAX,
                                     BPF_MISC | BPF_TXA,
                                     BPF_ALU | BPF_NEG,
                                     BPF_LD | BPF_W | BPF_LEN,
                                     BPF_LD | BPF_IMM,
                                     BPF_LDX | BPF_IMM,
                                     BPF_ST,
                                     BPF_STX,
                                     BPF_LD | BPF_MEM,
                                     BPF_LDX | BPF_MEM};
    uint16_t source = below(2) ? BPF_X : BPF_K;
    switch (below(8)) {
    case 0:
        add(BPF_LD | BPF_W | BPF_ABS, (uint32_t)offsetof(struct seccomp_data, args) + 4 * below(4),
            0, 0);
        break;
    case 1:
        add(BPF_JMP | tests[below(COUNT_OF(tests))] | source, below(64), below(steps_left),
            below(steps_left));
        break;
    case 2:
        add(below(4) ? BPF_ALU | BPF_DIV | BPF_K : BPF_JMP | BPF_JA, steps_left > 1, 0, 0);
        steps[length - 1].k += BPF_CLASS(steps[length - 1].code) == BPF_ALU ? 1 + below(9) : 0;
        break;
    case 3:
    case 4:
        add(moves[below(COUNT_OF(moves))], below(CELLS), 0, 0);
        break;
    default:
        add(BPF_ALU | operations[below(COUNT_OF(operations))] | source, below(32), 0, 0);
    }
}

/* Makes getppid fail with an errno that the program computes from its arguments. */
static void make_program(void)
{
    length = 0;
    add(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr), 0, 0);
    add(BPF_JMP | BPF_JEQ | BPF_K, SYS_getppid, 1, 0);
    add(BPF_RET | BPF_K, SECCOMP_RET_ALLOW, 0, 0);
    add(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args), 0, 0);
    add(BPF_MISC | BPF_TAX, 0, 0, 0);
    for (uint32_t cell = 0; cell < CELLS; cell++)
        add(BPF_ST, cell, 0, 0);
    for (uint32_t left = RANDOM_STEPS; left > 0; left--)
        add_random_step(left);
    add(BPF_ALU | BPF_AND | BPF_K, 0x3ff, 0, 0);
    add(BPF_ALU | BPF_OR | BPF_K, SECCOMP_RET_ERRNO | 0x400, 0, 0);
    add(BPF_RET | BPF_A, 0, 0, 0);
}

static int compare_with_kernel(void)
{
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 || prctl(PR_GET_SECCOMP) < 0)
        return NO_SECCOMP;
    if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){length, steps}) < 0)
        return 2;
    for (int i = 0; i < CALLS; i++) {
        struct seccomp_data call = {.nr = SYS_getppid,
                                    .args = {below(32), (uint64_t)jrand48(seed)}};
        uint32_t verdict = bpf_run(steps, length, &call);
        if (syscall(SYS_getppid, call.args[0], call.args[1]) != -1 ||
            verdict != (SECCOMP_RET_ERRNO | (uint32_t)errno))
            return 1;
    }
    return 0;
}

static void agrees_with_the_kernel(void **)
{
    for (int i = 0; i < PROGRAMS; i++) {
        int status = 0;
        make_program();
        pid_t child = fork();
        if (child == 0)
            _exit(compare_with_kernel());
        assert_int_equal(waitpid(child, &status, 0), child);
        if (WIFEXITED(status) && WEXITSTATUS(status) == NO_SECCOMP) {
            print_message("this kernel has no seccomp\n");
            skip();
        }
        assert_int_equal(status, 0);
    }
}

static void a_program_that_runs_off_its_end_kills(void **)
{
    const struct sock_filter program[] = {BPF_STMT(BPF_JMP | BPF_JA, 5),
                                          BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    assert_int_equal(bpf_run(program, COUNT_OF(program), &(struct seccomp_data){}),
                     SECCOMP_RET_KILL_PROCESS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_the_kernel),
        cmocka_unit_test(a_program_that_runs_off_its_end_kills),
    };
    return cmocka_run_group_tests_name("bpf", tests, nullptr, nullptr);
}
