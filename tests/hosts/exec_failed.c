/* Fails to exec many times, as a search of PATH does, then computes.
 * A profiler that stops for an exec must start again, and keep errno and the host's signals. */
#include "signals.h"

int main(void)
{
    char *argv[] = {"missing", nullptr};
    handle_all(count_signal, 0);
    warm_up();
    for (int i = 0; i < 50; i++) {
        CHECK(execv("/no/such/program", argv) == -1 && errno == ENOENT);
        CHECK(execvp("no-such-program", argv) == -1 && errno == ENOENT);
        CHECK(execl("/dev/null", "null", nullptr) == -1 && errno == EACCES);
        CHECK(syscall(SYS_execve, "/no/such/program", argv, environ) == -1 && errno == ENOENT);
    }
    burn_cpu(0.2);
    EACH_SIGNAL (sig)
        raise(sig);
    check_each_caught(1);
    return ok();
}
