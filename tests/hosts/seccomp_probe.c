/* Asks whether seccomp works by making calls that fail, as libseccomp and browsers do.
 * A profiler must not read their bad pointers, nor give up measuring. */
#include "filter.h"

static void child(int arg)
{
    join_thread(start_thread(burner, nullptr));
}

int main(void)
{
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, nullptr) == -1 && errno == EFAULT);
    CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, nullptr) == -1 &&
          errno == EFAULT);
    CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_STRICT, 1, nullptr) == -1 && errno == EINVAL);
    CHECK(in_child(child, 0) == 0);
    return ok();
}
