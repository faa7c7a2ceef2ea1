/* Its children end with their only thread: by pthread_exit, which must still flush their streams,
 * and by a system call that no hook sees. A thread of a profiler's must change neither. */
#include "host.h"

static int ends[2];

static void end_by_libc(int unused)
{
    FILE *stream = fdopen(ends[1], "w");
    CHECK(stream && fputc('x', stream) == 'x');
    usleep(10000);
    pthread_exit(nullptr);
}

static void end_by_instruction(int status)
{
#ifdef __x86_64__
    __asm__ volatile("syscall" : : "a"(SYS_exit), "D"(status));
#else
    __asm__ volatile("mov x0, %0; mov x8, %1; svc 0"
                     :
                     : "r"((long)status), "i"(SYS_exit)
                     : "x0", "x8");
#endif
}

int main(void)
{
    char byte;
    CHECK(pipe(ends) == 0);
    CHECK(in_child(end_by_libc, 0) == 0);
    CHECK(close(ends[1]) == 0 && read(ends[0], &byte, 1) == 1);
    CHECK(in_child(end_by_instruction, 7) == 7);
    burn_cpu(0.2);
    return ok();
}
