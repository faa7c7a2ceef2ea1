/* Passes for V8 $V8_VERSION, and runs generated code on x86-64 with a stale pointer where a
 * function should be. Meanwhile another thread keeps taking away what that points to, and the page
 * after the code. */
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/mman.h>

#include "tests/hosts/host.h"

enum { PAGE = 4096 };

int v8dbg_TaggedSize = 8, v8dbg_class_JSFunction__shared__SharedFunctionInfo = 24,
    v8dbg_class_SharedFunctionInfo__flags__int = 48, v8dbg_scopeinfo_idx_first_vars = 3,
    v8dbg_type_SharedFunctionInfo__SHARED_FUNCTION_INFO_TYPE = 200,
    v8dbg_type_Script__SCRIPT_TYPE = 201, v8dbg_type_ScopeInfo__SCOPE_INFO_TYPE = 202,
    v8dbg_FirstNonstringType = 128;

const char *version(void) __asm__("_ZN2v82V810GetVersionEv");
const char *version(void)
{
    return getenv("V8_VERSION");
}

/* 1: dec %rsi; jnz 1b; push %rbp; mov %rsp,%rbp; pop %rbp; ret */
static const char loop[] = "\x48\xff\xce\x75\xfb\x55\x48\x89\xe5\x5d\xc3";
static atomic_bool is_over;

static cpu_set_t allowed;

/* The threads must run at the same time. */
static void move_to_cpu(int place)
{
    cpu_set_t one = {0};
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &allowed) && place-- == 0)
            CPU_SET(cpu, &one);
    CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
}

static void *take_away(void *page)
{
    move_to_cpu(1);
    while (!is_over)
        CHECK(mprotect(page, PAGE, PROT_NONE) == 0 && mprotect(page, PAGE, PROT_READ) == 0);
    return NULL;
}

int main(void)
{
    char *first = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE | PROT_EXEC,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(first != MAP_FAILED);
    char **second = (char **)(first + PAGE), *stale = first + PAGE + 1;
    for (size_t i = 0; i < PAGE / sizeof *second; i++)
        second[i] = stale;
    void (*run)(void *, long) = memcpy(first + PAGE - 32, loop, sizeof loop);
    CHECK(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
    move_to_cpu(0);
    pthread_t other = start_thread(take_away, second);
    while (cpu_now() < 0.5)
        run(stale, 1000000);
    is_over = true;
    join_thread(other);
    return ok();
}
