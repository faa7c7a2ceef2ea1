/* The signals that we share with the host. Our handler stays installed for them, whatever the host
 * sets; it takes our own, and does with the rest what the kernel would have done. */
#ifndef PMUSHIM_SIGNALS_CLAIM_H
#define PMUSHIM_SIGNALS_CLAIM_H

#include "runtime/sigsafe/kernel/signal_set.h"
#include "runtime/sigsafe/libc.h"

enum {
    SIGNAL_TIMER = SIGURG, /* debuggers pass it on, and by default it kills nobody */
    SIGNAL_PERF = SIGTRAP, /* the kernel's choice */
};

/* libc reserves this one, so no host can block it. It serves a thread only while the host keeps a
 * signal of its own pending on one of the others. */
#define SIGNAL_SPARE libc_cancel_signal()

/* The value that marks a signal as ours. */
constexpr uint64_t SIGNAL_COOKIE = 0x706d757368696d21;

/* Empty until signal_claim. */
extern signal_set signals_claimed;

struct signal_client {
    void (*on_ours)(siginfo_t *info, ucontext_t *context);
    void (*on_hold)(void); /* this thread must stop sending itself the claimed signals */
};

/* Installs our handler, and takes what was there as the host's. Returns false on failure. */
bool signal_claim(int signal, const struct signal_client *client);

/* Installs our handler on SIGNAL_SPARE, in front of libc's. */
bool signal_claim_spare(const struct signal_client *client);

/* From now on, perf's F_SETSIG notifications on SIGNAL_TIMER are ours too. */
void signal_claim_notifications(void);

bool signal_is_ours(const siginfo_t *info);

/* sigaction for a claimed signal. Either pointer may be nullptr. */
void signal_claim_swap_action(int signal, const struct signal_action *action,
                              struct signal_action *old);

/* Lets a signal into our handler, because the host's handler is entered through ours: overlap.h. */
void signal_claim_admit(int signal);

/* Removes our pending signals from those given, and leaves the host's. They must be blocked. */
void signal_discard_ours(signal_set signals);

/* An exec passes on ignored signals, so around one they are really ignored. Calls may nest. */
void signal_claim_lend_ignored(void);
void signal_claim_take_back(void);

/* In a child of vfork: gives the kernel the host's own actions. */
void signal_claim_hand_over(void);

void signal_claim_after_fork(void);

#endif
