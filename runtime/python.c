/* With trampolines each Python call takes C stack, so recursion that Python allows would fail at a
 * depth of some thousands. A guard in front of them leaves them out once the stack is deep. */
#include "runtime/python.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "runtime/sigsafe/jit/jit.h"
#include "runtime/sigsafe/kernel/sys.h"
#include "runtime/sigsafe/sample/thread.h"
#include "runtime/symbol.h"

enum { PYTHON_3_12 = 0x030c0000, PYTHON_3_12_3 = 0x030c0300, SHARE_OF_STACK = 4, HIGH_FD = 512 };

/* A call takes some 500 bytes. The first releases allowed only 750 of them. */
#define MOST_STACK (Py_Version < PYTHON_3_12_3 ? 128U << 10 : 768U << 10)

typedef void *evaluator(void *thread, void *frame, int throws);

struct built_in {
    const char *name;
    void *(*make)(void);
};

IF_PRESENT extern struct built_in *PyImport_Inittab;
IF_PRESENT extern const unsigned long Py_Version;
IF_PRESENT int PyUnstable_PerfMapState_Init(void);
IF_PRESENT void PyUnstable_PerfMapState_Fini(void);
IF_PRESENT void *PyUnstable_InterpreterFrame_GetCode(void *frame);
IF_PRESENT ssize_t PyUnstable_Eval_RequestCodeExtraIndex(void (*release)(void *));
IF_PRESENT int PyUnstable_Code_GetExtra(void *code, ssize_t index, void **extra);
IF_PRESENT void Py_DecRef(void *object);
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
static bool (*make_child_map)(void);
static ssize_t trampoline_slot; /* of a code object's extras */
static long map_fd;
static struct stat map_file;
static void *(*make_posix)(void);

static evaluator guard;

/* Python opens its map at the lowest free number and keeps it, so the low ones are taken meanwhile.
 */
static bool open_map_high(void *activate)
{
    struct rlimit limit = {0};
    sys_call(SYS_prlimit64, 0, RLIMIT_NOFILE, NULL, &limit);
    long high = (long)MIN(limit.rlim_cur / 2, (rlim_t)HIGH_FD);
    int taken[HIGH_FD];
    int count = 0;
    long fd = sys_call(SYS_openat, AT_FDCWD, jit_perf_map_path(), O_PATH | O_NOFOLLOW | O_CLOEXEC);
    while (fd >= 0 && fd < high && count < HIGH_FD) {
        taken[count++] = (int)fd;
        fd = sys_call(SYS_fcntl, fd, F_DUPFD_CLOEXEC, 0);
    }
    bool is_open = false;
    if (fd >= 0) {
        is_open = sys_call(SYS_fstat, fd, &map_file) == 0 && S_ISREG(map_file.st_mode);
        sys_call(SYS_close, fd);
        if (is_open && activate && !PyObject_CallFunction(activate, "s", "perf")) { /* or None */
            PyErr_Clear();
            is_open = false;
        }
        /* Activating opens it in some releases only. */
        if (is_open && sys_call(SYS_fcntl, fd, F_GETFD) < 0)
            is_open = PyUnstable_PerfMapState_Init() == 0;
    }
    while (count)
        sys_call(SYS_close, taken[--count]);
    map_fd = is_open ? fd : -1;
    return is_open;
}

/* The program may have closed the map, and may have a file of its own at that number. */
static bool may_write_map(void)
{
    struct stat file = {0};
    if (map_fd < 0)
        return false;
    if (sys_call(SYS_fstat, map_fd, &file) == -EBADF) {
        PyUnstable_PerfMapState_Fini();
        ino_t before = map_file.st_ino;
        if (open_map_high(NULL) && map_file.st_ino != before)
            map_fd = -1;
        return map_fd >= 0;
    }
    return file.st_dev == map_file.st_dev && file.st_ino == map_file.st_ino;
}

static bool has_trampoline(void *frame)
{
    void *code = PyUnstable_InterpreterFrame_GetCode(frame);
    void *trampoline = NULL;
    PyUnstable_Code_GetExtra(code, trampoline_slot, &trampoline);
    Py_DecRef(code);
    return trampoline;
}

/* Python would print an error if it could not. */
static bool can_make_code(void)
{
    long page =
        sys_call(SYS_mmap, NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page < 0)
        return false;
    bool can = sys_call(SYS_mprotect, page, 1, PROT_READ | PROT_EXEC) == 0;
    sys_call(SYS_munmap, page, 1);
    return can;
}

static void start_trampolines(void)
{
    void *activate = PySys_GetObject("activate_stack_trampoline");
    if (!activate || !can_make_code())
        return;
    trampoline_slot = PyUnstable_Eval_RequestCodeExtraIndex(NULL) + 1; /* Python takes the next */
    if (!open_map_high(activate))
        set_evaluator(interpreter, plain);
    by_trampoline = get_evaluator(interpreter);
    if (by_trampoline != plain)
        set_evaluator(interpreter, guard);
}

/* A child drops its parent's trampolines. It would start its own, but cannot see past the guard. */
static __attribute__((noinline)) void start_again(void)
{
    has_forked = false;
    by_trampoline = plain;
    set_evaluator(interpreter, plain);
    if (make_child_map())
        start_trampolines();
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
    if (by_trampoline == plain || (!has_trampoline(frame) && !may_write_map()))
        return plain(thread, frame, throws);
    return by_trampoline(thread, frame, throws);
}

/* This gets us called once Python is ready, and before it runs the program. */
static int on_audit(const char *event, void *arguments, void *unused)
{
    (void)event, (void)arguments, (void)unused;
    if (!interpreter && Py_IsInitialized()) {
        interpreter = PyInterpreterState_Get();
        if (get_evaluator(interpreter) == plain)
            start_trampolines();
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
    return &Py_Version && Py_Version >= PYTHON_3_12 && PyUnstable_PerfMapState_Init &&
           PyUnstable_PerfMapState_Fini && PyUnstable_InterpreterFrame_GetCode &&
           &PyImport_Inittab && plain && get_evaluator && set_evaluator;
}

void python_enable(bool (*make_map)(void))
{
    make_child_map = make_map;
    for (struct built_in *module = PyImport_Inittab; module->name; module++) {
        if (strcmp(module->name, "posix") == 0) {
            make_posix = module->make;
            module->make = add_hook_and_make_posix;
        }
    }
}

void python_after_fork(void)
{
    has_forked = true;
}
