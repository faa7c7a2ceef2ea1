/* Usage: faults SECONDS
 * Two threads take some 10,000 page faults a second in touch, for that long. Prints how many. */
#include "tests/hosts/host.h"
#include <stdatomic.h>
#include <sys/mman.h>

static atomic_long touched;
static atomic_int stop;

[[gnu::noinline]] static void touch(volatile char *page)
{
    *page = 1;
}

static void *work(void *arg)
{
    char *page = mmap(nullptr, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(page != MAP_FAILED);
    for (; !stop; usleep(100)) {
        touch(page);
        touched++;
        CHECK(madvise(page, 1, MADV_DONTNEED) == 0);
    }
    return arg;
}

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    pthread_t threads[] = {start_thread(work, nullptr), start_thread(work, nullptr)};
    sleep((unsigned)strtoul(argv[1], nullptr, 10));
    stop = 1;
    join_thread(threads[0]);
    join_thread(threads[1]);
    printf("%ld\n", touched);
    return 0;
}
