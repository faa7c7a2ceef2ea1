/* Starts children with the standard descriptors closed, with and without the profiler.
 * A profiler must not move into those numbers, nor leak one of its own across exec. */
#include "host.h"

static void start_bare(int profiled)
{
    warm_up();
    close(0);
    close(1);
    close(2);
    execve(SELF, (char *[]){"child", profiled ? "profiled" : "alone", nullptr},
           profiled ? environ : (char *[]){nullptr});
    _exit(127);
}

int main(int argc, char **argv)
{
    if (argc == 1) {
        CHECK(in_child(start_bare, 0) == 0 && in_child(start_bare, 1) == 0);
        return ok();
    }
    if (strcmp(argv[1], "alone") == 0)
        return count_entries("/proc/self/fd") != 1;
    burn_cpu(0.2);
    for (int fd = 0; fd < 3; fd++)
        CHECK(open("/dev/null", O_RDWR) == fd);
    return 0;
}
