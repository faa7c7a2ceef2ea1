/* Usage: worker_apart user|jail SECONDS
 * Works now and then for that long, as does a child that has changed its user or its root. */
#include "tests/hosts/host.h"
#include <sys/stat.h>

static void work(long seconds)
{
    for (time_t end = time(nullptr) + seconds; time(nullptr) < end; usleep(50000))
        burn_cpu(0.01);
}

int main(int argc, char **argv)
{
    CHECK(argc > 2);
    long seconds = strtol(argv[2], nullptr, 10);
    pid_t child = fork();
    if (child == 0)
        CHECK(strcmp(argv[1], "user") == 0 ? setuid(65534) == 0
                                           : mkdir("jail", 0700) == 0 && chroot("jail") == 0);
    work(seconds);
    return child ? wait_status(child) : 0;
}
