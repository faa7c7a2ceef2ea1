/* The floor for each process: a preload that only makes the file which must outlive a SIGKILL. */
#include <sys/stat.h>

#include "tests/hosts/host.h"

enum { PAGE = 4096 };

[[gnu::constructor]] static void make_file(void)
{
    static char name[] = "pmushim.data/XXXXXX";
    mkdir("pmushim.data", 0700);
    int fd = mkstemp(name);
    CHECK(fd >= 0 && ftruncate(fd, PAGE) == 0);
    char *page = mmap(nullptr, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    CHECK(page != MAP_FAILED && close(fd) == 0);
    *page = 1;
}
