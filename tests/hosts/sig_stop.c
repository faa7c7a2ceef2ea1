/* Stops and continues a busy child, as job control does.
 * A profiler must go on sampling, and show the parent no other stop. */
#include "host.h"

int main(void)
{
    int status, gate[2];
    char byte;
    CHECK(pipe(gate) == 0);
    pid_t pid = fork();
    if (pid == 0) {
        burn_cpu(0.2);
        _exit(read(gate[0], &byte, 1) != 1);
    }
    for (int i = 0; i < 20; i++) {
        usleep(2000);
        CHECK(kill(pid, SIGSTOP) == 0 && waitpid(pid, &status, WUNTRACED) == pid);
        CHECK(WIFSTOPPED(status) && WSTOPSIG(status) == SIGSTOP && kill(pid, SIGCONT) == 0);
    }
    CHECK(write(gate[1], "x", 1) == 1 && wait_status(pid) == 0);
    return ok();
}
