/* Walks its own stack all the time, also from a handler, as loggers and crash reporters do.
 * A profiler must not deadlock with that unwinder, replace it, or end its walk early. */
#include "signals.h"
#include <dlfcn.h>
#include <execinfo.h>

enum { MOST = 64 };
static void *root;

static void *outermost(void)
{
    void *frames[MOST];
    int depth = backtrace(frames, MOST);
    CHECK(depth > 2 && depth < MOST);
    return frames[depth - 1];
}

static void handler(int sig)
{
    CHECK_FOR(sig, outermost() == root);
}

int main(void)
{
    Dl_info info;
    CHECK(dladdr(dlsym(RTLD_DEFAULT, "backtrace"), &info) && strstr(info.dli_fname, "libc.so"));
    CHECK(dlsym(RTLD_DEFAULT, "_Unwind_Resume") == nullptr);
    root = outermost();
    handle_all(handler, 0);
    for (double end = cpu_now() + 0.1; cpu_now() < end;)
        EACH_SIGNAL (sig)
            CHECK(raise(sig) == 0 && outermost() == root);
    burn_cpu(0.2);
    return ok();
}
