/* Looks at what it starts with, and sets a rounding mode that its sums depend on.
 * A profiler must leave errno, dlerror and the floating-point state as they were. */
#include "host.h"
#include <dlfcn.h>
#include <fenv.h>
#include <locale.h>

static void *worker(void *arg)
{
    CHECK(errno == 0 && dlerror() == nullptr);
    return nullptr;
}

int main(void)
{
    worker(nullptr);
    CHECK(!fetestexcept(FE_ALL_EXCEPT) && !strcmp(setlocale(LC_ALL, nullptr), "C"));
    CHECK(fesetround(FE_UPWARD) == 0);
    errno = EDOM;
    burn_cpu(0.2);
    CHECK(errno == EDOM && fegetround() == FE_UPWARD);
    join_thread(start_thread(worker, nullptr));
    return ok();
}
