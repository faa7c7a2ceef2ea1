/* Runs code with no unwind table over a stale frame, which returns into a library that another
 * thread keeps loading and unloading. A profiler that believes the frame must not fault. */
#include <dlfcn.h>
#include <stdatomic.h>

#include "no_table.h"

static _Atomic uintptr_t in_library;
static atomic_bool is_over;

static void *churn(void *unused)
{
    for (uintptr_t offset = 0; !is_over; offset = (offset + 4) % 0x4000) {
        void *library = dlopen("libresolv.so.2", RTLD_NOW);
        CHECK(library);
        in_library = (uintptr_t)dlsym(library, "ns_parserr") - offset;
        CHECK(dlclose(library) == 0);
    }
    return unused;
}

int main(void)
{
    pthread_t other = start_thread(churn, nullptr);
    for (double end = cpu_now() + 0.3; cpu_now() < end;)
        run_with_frame_pointer(20000, (uintptr_t[]){0, in_library});
    is_over = true;
    join_thread(other);
    burn_cpu(0.2);
    return ok();
}
