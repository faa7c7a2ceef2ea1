/* Does what each line of its input says, and then prints "done":
 *   first, second   burn in do_first or do_second
 *   fork            start a child that burns in do_child, and then waits for ever
 *   thread NAME     start a thread that takes that name, and then waits for ever */
#include <semaphore.h>

#include "tests/hosts/host.h"

static sem_t named;

static KEEP_FRAME void do_first(void)
{
    spin(0.1);
    multiply(1); /* Else the compiler merges functions that are alike. */
}

static KEEP_FRAME void do_second(void)
{
    spin(0.1);
    multiply(2);
}

static KEEP_FRAME void do_child(void)
{
    spin(0.1);
    multiply(3);
}

static void *take_name(void *name)
{
    pthread_setname_np(pthread_self(), name);
    sem_post(&named);
    for (;;)
        pause();
    return nullptr;
}

int main(void)
{
    char line[64];

    sem_init(&named, 0, 0);
    while (fgets(line, sizeof line, stdin)) {
        line[strcspn(line, "\n")] = '\0';
        if (strcmp(line, "first") == 0) {
            do_first();
        } else if (strcmp(line, "second") == 0) {
            do_second();
        } else if (strncmp(line, "thread ", strlen("thread ")) == 0) {
            start_thread(take_name, line + strlen("thread "));
            sem_wait(&named);
        } else if (strcmp(line, "fork") == 0 && fork() == 0) {
            do_child();
            for (;;)
                pause();
        }
        puts("done");
        fflush(stdout);
    }
    return 0;
}
