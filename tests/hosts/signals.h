/* For hosts that try every signal, and so meet whichever ones a profiler has picked. */
#ifndef SIGNALS_H
#define SIGNALS_H

#include "host.h"

static inline int next_signal(int sig)
{
    do
        sig++;
    while (sig == SIGKILL || sig == SIGSTOP || (sig > SIGSYS && sig < SIGRTMIN));
    return sig;
}

/* Every signal that a program may catch. */
#define EACH_SIGNAL(sig) for (int sig = 1; (sig) <= SIGRTMAX; (sig) = next_signal(sig))

/* A CHECK that names the signal. */
#define CHECK_FOR(sig, cond)                                                                       \
    do {                                                                                           \
        if (!(cond)) {                                                                             \
            fprintf(stderr, "signal %d: ", sig);                                                   \
            CHECK(!#cond);                                                                         \
        }                                                                                          \
    } while (0)

static volatile sig_atomic_t caught[NSIG];

static inline void count_signal(int sig)
{
    __atomic_fetch_add(&caught[sig], 1, __ATOMIC_SEQ_CST);
}

static inline void handle(int sig, void (*handler)(int), int flags)
{
    CHECK(sigaction(sig, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, nullptr) ==
          0);
}

static inline void handle_info(int sig, void (*handler)(int, siginfo_t *, void *), int flags)
{
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags};
    CHECK(sigaction(sig, &action, nullptr) == 0);
}

static inline void handle_all(void (*handler)(int), int flags)
{
    EACH_SIGNAL (sig)
        handle(sig, handler, flags);
}

static inline void check_each_caught(int times)
{
    EACH_SIGNAL (sig)
        CHECK_FOR(sig, caught[sig] == times);
}

static inline struct sigaction action_of(int sig)
{
    struct sigaction action;
    CHECK(sigaction(sig, nullptr, &action) == 0);
    return action;
}

static inline sigset_t all_signals(void)
{
    sigset_t set;
    sigfillset(&set);
    return set;
}

/* Signal 0 gives the empty set. */
static inline sigset_t only(int sig)
{
    sigset_t set;
    sigemptyset(&set);
    if (sig)
        sigaddset(&set, sig);
    return set;
}

static inline sigset_t all_but(int sig)
{
    sigset_t set = all_signals();
    sigdelset(&set, sig);
    return set;
}

static inline void set_mask(sigset_t set)
{
    CHECK(pthread_sigmask(SIG_SETMASK, &set, nullptr) == 0);
}

static inline sigset_t current_mask(void)
{
    sigset_t set = only(0);
    CHECK(pthread_sigmask(SIG_BLOCK, nullptr, &set) == 0);
    return set;
}

static inline sigset_t pending_signals(void)
{
    sigset_t set = only(0);
    CHECK(sigpending(&set) == 0);
    return set;
}

static inline int same_signals(sigset_t got, sigset_t wanted)
{
    EACH_SIGNAL (sig)
        if (sigismember(&got, sig) != sigismember(&wanted, sig)) {
            fprintf(stderr, "the sets differ in signal %d: ", sig);
            return 0;
        }
    return 1;
}

static inline int is_blocked(int sig)
{
    sigset_t set = current_mask();
    return sigismember(&set, sig);
}

#endif
