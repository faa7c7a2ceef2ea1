#include "runtime/sigsafe/libc.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "runtime/sigsafe/kernel/sys.h"

/* Each is nullptr where libc lacks it. */
[[gnu::weak]] extern struct r_debug glibc_loader __asm__("_r_debug");
[[gnu::weak]] extern struct r_debug *musl_loader __asm__("_dl_debug_addr");
[[gnu::weak]] extern char glibc_is_single_threaded __asm__("__libc_single_threaded");

enum { GLIBC_CANCEL = 32, MUSL_CANCEL = 33, LINKS_OF_EMPTY_FOLDER = 2 };

bool libc_is_musl(void)
{
    return &musl_loader;
}

int libc_cancel_signal(void)
{
    return libc_is_musl() ? MUSL_CANCEL : GLIBC_CANCEL;
}

const struct r_debug *libc_loader(void)
{
    return libc_is_musl() ? musl_loader : &glibc_loader;
}

bool libc_is_single_threaded(void)
{
    struct stat tasks = {};
    if (&glibc_is_single_threaded) /* since glibc 2.32 */
        return glibc_is_single_threaded;
    return sys_call(SYS_newfstatat, AT_FDCWD, "/proc/self/task", &tasks, 0) == 0 &&
           tasks.st_nlink == LINKS_OF_EMPTY_FOLDER + 1;
}
