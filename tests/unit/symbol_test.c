/* The shim's own look-up finds what the linker and the loader find. */
#include <dlfcn.h>
#include <setjmp.h>
#include <spawn.h>
#include <stdarg.h>
#include <string.h>
#include <time.h>

#include <cmocka.h>

#include "runtime/symbol.h"

static void a_function_with_several_versions_gives_the_current_one(void **)
{
    assert_ptr_equal(symbol_next("posix_spawn"), posix_spawn);
    assert_ptr_equal(symbol_next("timer_create"), timer_create);
}

static void an_indirect_function_is_resolved(void **)
{
    assert_ptr_equal(symbol_next("strlen"), dlsym(RTLD_NEXT, "strlen"));
}

static void a_library_counts_while_it_is_loaded(void **)
{
    assert_null(symbol_next("__b64_ntop"));
    void *library = dlopen("libresolv.so.2", RTLD_NOW | RTLD_LOCAL);
    assert_non_null(library);
    assert_ptr_equal(symbol_next("__b64_ntop"), dlsym(library, "__b64_ntop"));
    dlclose(library);
    assert_null(symbol_next("__b64_ntop"));
}

static void part_of_a_name_finds_nothing_and_leaves_no_error(void **)
{
    assert_null(symbol_next("posix_spaw"));
    assert_null(symbol_next(""));
    assert_null(dlerror());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_function_with_several_versions_gives_the_current_one),
        cmocka_unit_test(an_indirect_function_is_resolved),
        cmocka_unit_test(a_library_counts_while_it_is_loaded),
        cmocka_unit_test(part_of_a_name_finds_nothing_and_leaves_no_error)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
