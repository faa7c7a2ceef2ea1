/* The shim's start, and what lets it live beside other runtimes. */
#include <dlfcn.h>
#include <unistd.h>

#include "preload/next.h"
#include "runtime/process.h"
#include "runtime/sigsafe/unwind/rule_decode.h"
#include "runtime/sigsafe/unwind/unloading.h"

DECLARE_NEXT(dlclose);
DECLARE_NEXT(pipe2);

[[gnu::constructor]] static void start(void)
{
    next_look_up_all();
    process_start();
    process_finish_start();
    dlerror(); /* The host must find no error of ours. */
}

/* dlopen has no hook: that would make us its caller, and change where it searches. */
EXPORT int dlclose(void *handle)
{
    unloading_begin();
    int result = NEXT(dlclose)(handle);
    process_after_unload();
    unloading_end();
    return result;
}

/* libunwind opens a pipe as it starts, for a part of it that we never use. */
EXPORT int pipe2(int fds[2], int flags)
{
    return rule_decode_is_active ? (int)to_libc(-EMFILE) : NEXT(pipe2)(fds, flags);
}

/* AddressSanitizer otherwise refuses to start behind a preload. ASAN_OPTIONS still applies. */
EXPORT const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
