/* Reading code gives the rule that the compiler put in the tables, at each instruction of libc's
 * functions; and any bytes at all are read within bounds. */
#include <dlfcn.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

#include "runtime/host.h"
#include "runtime/sigsafe/unwind/instruction.h"
#include "runtime/sigsafe/unwind/read_ahead.h"
#include "runtime/sigsafe/unwind/rule_decode.h"
#include "runtime/unwinder.h"

enum { NOP = INSTRUCTION_ESCAPED + 0x1f, SHORT_NOP = 0x90, RANDOM_PAGES = 20 };

struct tally {
    int all, same, different;
};

static void compare_function(const char *name, struct tally *tally)
{
    Dl_info info;
    const ElfW(Sym) * symbol;
    assert_true(dladdr1(dlsym(RTLD_NEXT, name), &info, (void **)&symbol, RTLD_DL_SYMENT));
    uintptr_t start = (uintptr_t)info.dli_saddr;
    const struct module *module = module_find(start);
    struct range code = module_segment_at(module, start, 1, PF_X);
    struct instruction next;
    for (uintptr_t at = start; at < start + symbol->st_size; at += next.size) {
        struct rule known = {}, read = read_ahead(code, at);
        assert_true(instruction_read(as_pointer(at), &next) && rule_decode(module, at, &known));
        if (next.opcode == NOP || next.opcode == SHORT_NOP)
            continue; /* padding is never run */
        tally->all++;
        /* Where there is a frame pointer, either register will do. */
        if (read.kind == RULE_GENERAL && read.sp.base == known.sp.base)
            *(read.sp.offset == known.sp.offset ? &tally->same : &tally->different) += 1;
    }
}

static void rules_agree_with_the_tables(void **)
{
    static const char *const names[] = {"getdelim",  "fwrite",  "fgets",   "qsort_r",  "realpath",
                                        "inet_ntop", "tdelete", "glob",    "asprintf", "getpwuid_r",
                                        "memmem",    "opendir", "regcomp", "fclose"};
    struct tally tally = {};
    if (!ARCH_CALL_PUSHES)
        skip();
    host_inspect();
    assert_true(unwinder_load());
    for (size_t i = 0; i < COUNT_OF(names); i++)
        compare_function(names[i], &tally);
    assert_true(tally.all > 1000);
    assert_in_range(tally.same, tally.all * 9 / 10, tally.all);
    assert_in_range(tally.different, 0, tally.all / 500);
}

static void any_bytes_are_read_within_bounds(void **)
{
    unsigned short seed[3] = {1, 2, 3};
    size_t size = (size_t)sysconf(_SC_PAGESIZE);
    uint8_t *page = mmap(nullptr, 3 * size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    page += size;
    assert_int_equal(mprotect(page, size, PROT_READ | PROT_WRITE), 0);
    struct range code = {(uintptr_t)page, (uintptr_t)page + size};
    int found = 0;
    for (int round = 0; round < RANDOM_PAGES; round++) {
        for (size_t i = 0; i < size; i++)
            page[i] = (uint8_t)nrand48(seed);
        for (uintptr_t at = code.start; at <= code.end; at++)
            found += read_ahead(code, at).kind == RULE_GENERAL;
    }
    assert_true(found > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(rules_agree_with_the_tables),
                                       cmocka_unit_test(any_bytes_are_read_within_bounds)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
