#include "runtime/signal_wait.h"

#include "runtime/sigsafe/kernel/clock.h"
#include "runtime/sigsafe/signals/claim.h"
#include "runtime/sigsafe/signals/mask.h"

/* The kernel woke us for a claimed signal, but another thread, which only seems to block it, took
 * it first. That thread sends it again. */
static bool was_robbed(const sigset_t *set, unsigned handlers_before)
{
    return errno == EINTR && signal_set_of(set) & signal_mask_view().hidden &&
           signal_mask_handlers_entered() == handlers_before;
}

static struct timespec shortened(struct timespec timeout, uint64_t by)
{
    struct timespec less = clock_timespec(by);
    bool borrows = timeout.tv_nsec < less.tv_nsec;
    timeout.tv_sec -= less.tv_sec + borrows;
    timeout.tv_nsec += (borrows ? (long)NS_PER_SECOND : 0) - less.tv_nsec;
    return timeout.tv_sec < 0 ? (struct timespec){} : timeout;
}

int signal_wait(signal_wait_route *route, const sigset_t *set, siginfo_t *info,
                const struct timespec *timeout)
{
    siginfo_t own;
    int saved_errno = errno;
    unsigned handlers = signal_mask_handlers_entered();
    uint64_t start = timeout ? clock_monotonic() : 0;
    info = info ? info : &own;
    int signal = route(set, info, timeout);
    /* One of ours can be pending only where the host has blocked it behind libc's back. */
    while (signal > 0 ? signal_is_ours(info) : was_robbed(set, handlers)) {
        struct timespec left = timeout
                                   ? shortened(*timeout, minus_or_zero(clock_monotonic(), start))
                                   : (struct timespec){};
        errno = saved_errno;
        signal = route(set, info, timeout ? &left : nullptr);
    }
    return signal;
}
