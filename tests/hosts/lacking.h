/* What programs do for themselves on musl, or on a glibc that is older than the function. */
#ifndef LACKING_H
#define LACKING_H

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef __GLIBC__
#define ON_MUSL 0
#define GLIBC_SINCE(minor) (__GLIBC_MINOR__ >= (minor))
#else
#define ON_MUSL 1
#define GLIBC_SINCE(minor) 0
#endif

/* For a pointer to a function that is to run before main, and as early as libc allows. */
#if ON_MUSL
#define EARLIEST __attribute__((used, section(".init_array")))
#else
#define EARLIEST __attribute__((used, section(".preinit_array")))
#endif

#if !ON_MUSL && !GLIBC_SINCE(27)
#define memfd_create(...) (int)syscall(SYS_memfd_create, __VA_ARGS__)
#endif

#ifndef MAP_FIXED_NOREPLACE
#define MAP_FIXED_NOREPLACE 0x100000
#endif

#if !ON_MUSL && !GLIBC_SINCE(30)
#define gettid() (pid_t) syscall(SYS_gettid)
#endif

#if !GLIBC_SINCE(30)
#define tgkill(...) syscall(SYS_tgkill, __VA_ARGS__)
#endif

#if !ON_MUSL && !GLIBC_SINCE(34)
#define _Fork fork
#endif

#if ON_MUSL
static inline int pthread_sigqueue(pthread_t thread, int sig, union sigval value)
{
    clockid_t clock = 0; /* which holds the thread's id */
    siginfo_t info = {.si_signo = sig, .si_code = SI_QUEUE};
    info.si_pid = getpid();
    info.si_uid = getuid();
    info.si_value = value;
    pthread_getcpuclockid(thread, &clock);
    return syscall(SYS_rt_tgsigqueueinfo, getpid(), ~(clock >> 3), sig, &info) ? errno : 0;
}
#endif

#if GLIBC_SINCE(34)
#define SIGNAL_FRAME_SIZE sysconf(_SC_MINSIGSTKSZ)
#else
#define SIGNAL_FRAME_SIZE (getauxval(51 /* AT_MINSIGSTKSZ */) ?: SIGSTKSZ)
#define close_range(...) syscall(SYS_close_range, __VA_ARGS__)
#define closefrom(first) close_range(first, ~0U, 0)
#define execveat(...) syscall(SYS_execveat, __VA_ARGS__)
#endif

#endif
