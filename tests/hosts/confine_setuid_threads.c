/* Changes its user again and again while threads compute; libc signals each thread to follow.
 * A profiler must not block or delay that signal for good. */
#include "host.h"

int main(void)
{
    uid_t self = geteuid(), other = self == 0 ? 65534 : self;
    pthread_t t = start_thread(burner, nullptr);
    for (int i = 0; i < 50; i++) {
        CHECK(seteuid(other) == 0);
        usleep(1000);
        CHECK(seteuid(self) == 0);
    }
    join_thread(t);
    return ok();
}
