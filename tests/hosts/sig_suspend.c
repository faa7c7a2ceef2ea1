/* Unblocks signals only while it waits, in sigsuspend, ppoll, pselect and epoll_pwait.
 * A profiler must wake these for the host's signals, and never for its own. */
#include "signals.h"
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

enum { BY_PPOLL, BY_PSELECT, BY_EPOLL, BY_SIGSUSPEND, WAYS };
static int epoll;

static int wait_by(int way, sigset_t mask, int seconds)
{
    struct timespec limit = {seconds, 0};
    struct epoll_event event;
    switch (way) {
    case BY_PPOLL:
        return ppoll(nullptr, 0, &limit, &mask);
    case BY_PSELECT:
        return pselect(0, nullptr, nullptr, nullptr, &limit, &mask);
    case BY_EPOLL:
        return epoll_pwait(epoll, &event, 1, seconds * 1000, &mask);
    default:
        return sigsuspend(&mask);
    }
}

int main(void)
{
    epoll = epoll_create1(0);
    handle_all(count_signal, 0);
    set_mask(all_signals());
    warm_up();
    for (int way = 0; way < WAYS; way++)
        EACH_SIGNAL (sig) {
            CHECK_FOR(sig, raise(sig) == 0 && caught[sig] == way);
            CHECK_FOR(sig, wait_by(way, all_but(sig), 5) == -1 && errno == EINTR);
            CHECK_FOR(sig, caught[sig] == way + 1 && same_signals(current_mask(), all_signals()));
        }
    for (double end = cpu_now() + 0.1; cpu_now() < end;)
        for (int way = 0; way < BY_SIGSUSPEND; way++)
            CHECK(wait_by(way, only(0), 0) == 0);
    burn_cpu(0.2);
    check_each_caught(WAYS);
    return ok();
}
