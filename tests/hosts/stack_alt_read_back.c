/* Sets an alternate stack only if it finds none, then removes and frees it, as Rust's threads do.
 * A profiler must hide its own, and not go on using the host's. */
#include "host.h"

static void *worker(void *arg)
{
    stack_t mine = {.ss_sp = guarded(64 << 10), .ss_size = 64 << 10}, old;
    warm_up();
    CHECK(sigaltstack(nullptr, &old) == 0 && old.ss_flags == SS_DISABLE);
    CHECK(sigaltstack(&(stack_t){.ss_sp = mine.ss_sp, .ss_size = 1}, nullptr) == -1 &&
          errno == ENOMEM);
    CHECK(sigaltstack(&mine, &old) == 0 && old.ss_flags == SS_DISABLE);
    warm_up();
    CHECK(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, &old) == 0);
    CHECK(old.ss_sp == mine.ss_sp && old.ss_size == mine.ss_size && old.ss_flags == 0);
    CHECK(munmap(mine.ss_sp, mine.ss_size) == 0);
    burn_cpu(0.1);
    CHECK(sigaltstack(nullptr, &old) == 0 && old.ss_flags == SS_DISABLE);
    return nullptr;
}

int main(void)
{
    worker(nullptr);
    join_thread(start_thread(worker, nullptr));
    return ok();
}
