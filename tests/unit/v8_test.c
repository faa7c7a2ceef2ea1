/* Names from a made-up V8 heap, in states that a real one is in only for moments. */
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#include "runtime/sigsafe/jit/v8.h"

enum { FLAT_TYPE = 8, JOINED_TYPE = 9, SHARED_TYPE = 200, SCRIPT_TYPE, WORDS = 10 };

#define OBJECT(...) ((uintptr_t)(uintptr_t[WORDS]){__VA_ARGS__} + 1)
#define UPPER(number) ((uintptr_t)(number) << 32)
#define MAP(type) OBJECT(1, UPPER(type))

/* The collector drops a string whose second part is empty, and forwards it to its first. */
static void a_string_is_read_where_it_has_moved_to(void **)
{
    uintptr_t flat[WORDS] = {MAP(FLAT_TYPE), UPPER(4)};
    memcpy(&flat[2], "x.js", sizeof "x.js");
    uintptr_t first = (uintptr_t)flat + 1, empty = OBJECT(MAP(FLAT_TYPE));
    uintptr_t joined[WORDS] = {MAP(JOINED_TYPE), UPPER(4), first, empty};
    uintptr_t script = OBJECT(MAP(SCRIPT_TYPE), empty, (uintptr_t)joined + 1);
    uintptr_t function = OBJECT(0, OBJECT(MAP(SHARED_TYPE), empty, 0, script));
    v8_layout = (struct v8_layout){.library = 1,
                                   .function_shared = sizeof(uintptr_t),
                                   .shared_flags = 5 * sizeof(uintptr_t),
                                   .shared_type = SHARED_TYPE,
                                   .script_type = SCRIPT_TYPE,
                                   .scope_type = SCRIPT_TYPE + 1,
                                   .first_other_type = SHARED_TYPE};

    for (int is_moved = 0; is_moved <= 1; is_moved++) {
        char name[64];
        struct text text = text_begin(name, sizeof name);
        joined[0] = is_moved ? (uintptr_t)flat : joined[0];
        assert_true(v8_write_name(nullptr, v8_function_frame(nullptr, function), &text));
        assert_string_equal(name, "JS: x.js:1:1");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_string_is_read_where_it_has_moved_to)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
