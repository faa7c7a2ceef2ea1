/* Has not loaded libunwind or liblzma, and may later bring its own builds of them.
 * A profiler must not have loaded the system's under those names. */
#include "host.h"
#include <dlfcn.h>

int main(void)
{
    burn_cpu(0.2);
    CHECK(!dlopen("liblzma.so.5", RTLD_NOW | RTLD_NOLOAD));
    CHECK(!dlopen("libunwind.so.8", RTLD_NOW | RTLD_NOLOAD));
    return ok();
}
