/* With trampolines each Python call takes C stack, so recursion that Python allows would fail at a
 * depth of some thousands. A guard in front of them leaves them out once the stack is deep. */
#include "runtime/python.h"

#include <string.h>
#include <wchar.h>

#include "runtime/sigsafe/sample/thread.h"
#include "runtime/symbol.h"

enum { PYTHON_3_12 = 0x030c0000, PYTHON_3_12_3 = 0x030c0300, SHARE_OF_STACK = 4 };

/* A call takes some 500 bytes. The first releases allowed only 750 of them. */
#define MOST_STACK (Py_Version < PYTHON_3_12_3 ? 128U << 10 : 768U << 10)

typedef void *evaluator(void *thread, void *frame, int throws);

struct built_in {
    const char *name;
    void *(*make)(void);
};

IF_PRESENT extern struct built_in *PyImport_Inittab;
IF_PRESENT extern const unsigned long Py_Version;
IF_PRESENT void PySys_AddXOption(const wchar_t *option);
IF_PRESENT int PySys_AddAuditHook(int (*hook)(const char *, void *, void *), void *context);
IF_PRESENT void *PySys_GetObject(const char *name);
IF_PRESENT void *PyObject_CallFunction(void *function, const char *format, ...);
IF_PRESENT void *PyErr_Occurred(void);
IF_PRESENT void PyErr_Clear(void);
IF_PRESENT int Py_IsInitialized(void);
IF_PRESENT void *PyInterpreterState_Get(void);
IF_PRESENT evaluator plain __asm__("_PyEval_EvalFrameDefault");
IF_PRESENT evaluator *get_evaluator(void *) __asm__("_PyInterpreterState_GetEvalFrameFunc");
IF_PRESENT void set_evaluator(void *, evaluator *) __asm__("_PyInterpreterState_SetEvalFrameFunc");

/* Python's own lock guards these. */
static void *interpreter;
static evaluator *by_trampoline;
static bool has_forked;
static void *(*make_posix)(void);

static evaluator guard;

static void put_guard_in_front(void)
{
    by_trampoline = get_evaluator(interpreter);
    if (by_trampoline != plain)
        set_evaluator(interpreter, guard);
}

/* A child drops its parent's trampolines. It would start its own, but cannot see past the guard. */
static __attribute__((noinline)) void start_again(void)
{
    has_forked = false;
    set_evaluator(interpreter, plain);
    void *activate = PySys_GetObject("activate_stack_trampoline");
    if (activate && !PyObject_CallFunction(activate, "s", "perf")) /* else it gives None */
        PyErr_Clear();
    put_guard_in_front();
}

static bool is_deep(void)
{
    uintptr_t sp = (uintptr_t)__builtin_frame_address(0);
    struct range stack = this_thread ? this_thread->stacks.ordinary : (struct range){0};
    return !range_holds(stack, sp, 1) ||
           stack.end - sp > MIN(MOST_STACK, (stack.end - stack.start) / SHARE_OF_STACK);
}

static __attribute__((noinline)) void *go_plain(void *thread, void *frame, int throws)
{
    set_evaluator(interpreter, plain);
    void *result = plain(thread, frame, throws);
    if (get_evaluator(interpreter) == plain)
        set_evaluator(interpreter, guard);
    return result;
}

static void *guard(void *thread, void *frame, int throws)
{
    if (has_forked && !PyErr_Occurred())
        start_again();
    /* Python frees the trampolines as it ends. */
    if (has_forked || !Py_IsInitialized() || is_deep())
        return go_plain(thread, frame, throws);
    return by_trampoline(thread, frame, throws);
}

/* This gets us called once Python is ready, and before it runs the program. */
static int on_audit(const char *event, void *arguments, void *unused)
{
    (void)event, (void)arguments, (void)unused;
    if (!interpreter && Py_IsInitialized()) {
        interpreter = PyInterpreterState_Get();
        put_guard_in_front();
    }
    return 0;
}

/* A hook that was added before Python chose its allocator would be freed by the wrong one. */
static void *add_hook_and_make_posix(void)
{
    static atomic_bool has_hook;
    if (!atomic_exchange(&has_hook, true) && PySys_AddAuditHook(on_audit, NULL) != 0)
        PyErr_Clear();
    return make_posix();
}

bool python_has_trampolines(void)
{
    return &Py_Version && Py_Version >= PYTHON_3_12 && PySys_AddXOption && &PyImport_Inittab &&
           plain && get_evaluator && set_evaluator;
}

/* PYTHONPERFSUPPORT would not do: -I and -E ignore it. */
void python_enable(void)
{
    for (struct built_in *module = PyImport_Inittab; module->name; module++) {
        if (strcmp(module->name, "posix") == 0) {
            make_posix = module->make;
            module->make = add_hook_and_make_posix;
            PySys_AddXOption(L"perf");
        }
    }
}

void python_after_fork(void)
{
    has_forked = true;
}
