/* Does each thing that an event can mark a known number of times: 100 in the first thread and 200
 * in one named "worker". It also faults in 1,000 pages and sleeps 20 times. */
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "tests/hosts/host.h"

#define WATCHED ((volatile long *)0x10000000)

[[gnu::noinline, gnu::used]] void marked(void)
{
    *WATCHED = syscall(SYS_getpgid, 0);
}

static void *work(void *unused)
{
    prctl(PR_SET_NAME, "worker");
    for (int i = 0; i < 200; i++)
        marked();
    return nullptr;
}

int main(void)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap((void *)WATCHED, 1001 * page, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);

    CHECK(pages == (char *)WATCHED);
    madvise(pages, 1001 * page, MADV_NOHUGEPAGE);
    for (size_t i = 1; i <= 1000; i++)
        pages[i * page] = 1;
    for (int i = 0; i < 100; i++)
        marked();
    for (int i = 0; i < 20; i++)
        usleep(1000);
    join_thread(start_thread(work, nullptr));
    return 0;
}
