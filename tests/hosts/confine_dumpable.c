/* Guards its secrets as key agents do: not dumpable, a strict umask, another working folder.
 * A profiler loses /proc/self and its relative paths, and must still follow a child. */
#include "host.h"
#include <sys/prctl.h>
#include <sys/stat.h>

static void child(int arg)
{
    join_thread(start_thread(burner, nullptr));
}

int main(void)
{
    umask(0777);
    CHECK(prctl(PR_SET_DUMPABLE, 0) == 0 && chdir("/") == 0);
    CHECK(in_child(child, 0) == 0);
    CHECK(prctl(PR_GET_DUMPABLE) == 0 && umask(0) == 0777);
    return ok();
}
