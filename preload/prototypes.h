/* The hooked functions that musl or an old glibc lacks. Every build has every hook. */
#ifndef PMUSHIM_PRELOAD_PROTOTYPES_H
#define PMUSHIM_PRELOAD_PROTOTYPES_H

#include <signal.h>

struct epoll_event;
struct gaicb;

/* NOLINTBEGIN(readability-redundant-declaration) */
pid_t _Fork(void);
int close_range(unsigned first, unsigned last, int flags);
void closefrom(int first);
int epoll_pwait2(int fd, struct epoll_event *events, int count, const struct timespec *timeout,
                 const sigset_t *mask);
int execveat(int folder, const char *path, char *const argv[], char *const envp[], int flags);
int getaddrinfo_a(int mode, struct gaicb *list[], int count, struct sigevent *event);
int sigblock(int mask);
int siggetmask(void);
int sigsetmask(int mask);
sighandler_t sysv_signal(int signal, sighandler_t handler);
/* NOLINTEND(readability-redundant-declaration) */

#endif
