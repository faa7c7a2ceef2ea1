/* Both architectures, on whichever machine runs the tests. */
#include <elf.h>

#include "report/symbols/disassembly.h"
#include "tests/unit/report_checks.h"

enum { START = 0x1000 };

#define LIST(machine, intel, ...)                                                                  \
    list_of((struct code){machine, START, (const uint8_t[]){__VA_ARGS__},                          \
                          sizeof((const uint8_t[]){__VA_ARGS__})},                                 \
            intel)

static struct instructions list;

static const struct instruction *list_of(struct code code, bool intel)
{
    list.count = 0;
    assert_null(disassemble(&list, code, intel));
    return list.at;
}

static void x86_in_both_styles(void **)
{
    assert_string_equal(LIST(EM_X86_64, false, 0x48, 0x89, 0xd8)->text, "movq    %rbx, %rax");
    assert_string_equal(LIST(EM_X86_64, true, 0x48, 0x89, 0xd8)->text, "mov     rax, rbx");
    assert_int_equal(LIST(EM_X86_64, false, 0xe8, 0x10, 0, 0, 0)->target, START + 0x15);
    assert_int_equal(LIST(EM_X86_64, true, 0x75, 0xfc)->target, START - 2);
    assert_int_equal(LIST(EM_X86_64, false, 0xff, 0xd0)->target, 0);
}

static void aarch64(void **)
{
    assert_string_equal(LIST(EM_AARCH64, true, 0x20, 0x00, 0x02, 0x8b)->text, "add     x0, x1, x2");
    assert_int_equal(LIST(EM_AARCH64, false, 0x04, 0, 0, 0x94)->target, START + 16);   /* bl */
    assert_int_equal(LIST(EM_AARCH64, false, 0x40, 0, 0, 0xb4)->target, START + 8);    /* cbz */
    assert_int_equal(LIST(EM_AARCH64, false, 0x40, 0, 0x18, 0x36)->target, START + 8); /* tbz */
    assert_int_equal(LIST(EM_AARCH64, false, 0x41, 0, 0, 0x54)->target, START + 8);    /* b.ne */
    assert_int_equal(LIST(EM_AARCH64, false, 0, 0, 0x3f, 0xd6)->target, 0);            /* blr */
    assert_string_equal(
        LIST(EM_AARCH64, false, 0xff, 0xff, 0xff, 0xff, 0xc0, 3, 0x5f, 0xd6)[1].text, "ret");
}

static void avx512_keeps_its_length(void **)
{
    const struct instruction *found =
        LIST(EM_X86_64, true, 0xc5, 0xfb, 0x92, 0xd1,              /* kmovd */
             0x62, 0xf3, 0x6d, 0x22, 0x3e, 0x0f, 0x04,             /* vpcmpnequb */
             0x62, 0xf3, 0x7d, 0x20, 0x3f, 0x44, 0x17, 0x01, 0x00, /* vpcmpeqb, indexed */
             0xc4, 0xe1, 0xf9, 0x98, 0xc8,                         /* kortestd */
             0xc3, 0x62);                                          /* ret, and a stray byte */

    assert_int_equal(list.count, 6);
    assert_int_equal(found[4].address, START + 25);
    assert_string_equal(found[4].text, "ret");
    assert_string_equal(found[5].text, ".byte   0x62");
}

static void any_bytes_are_covered_with_no_hole(void **)
{
    uint8_t bytes[1 << 14];
    unsigned seed = 1;

    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)(rand_r(&seed) >> 8);
    for (int arm = 0; arm < 2; arm++) {
        uint64_t next = START;
        list_of((struct code){arm ? EM_AARCH64 : EM_X86_64, START, bytes, sizeof bytes - 1}, false);
        VEC_EACH (instruction, &list) {
            assert_int_equal(instruction->address, next);
            next += instruction->size;
        }
        assert_int_equal(next, START + sizeof bytes - 1);
    }
    assert_non_null(disassemble(&list, (struct code){EM_RISCV, START, bytes, 4}, false));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(x86_in_both_styles),
        cmocka_unit_test(aarch64),
        cmocka_unit_test(avx512_keeps_its_length),
        cmocka_unit_test(any_bytes_are_covered_with_no_hole),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
