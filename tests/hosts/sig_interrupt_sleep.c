/* Sleeps in a read until a child signals the process, as an alarm would, while another thread could
 * take that signal too. A profiler's signal, which may be waiting for the read to end, must neither
 * restart the read nor send the host's signal to the other thread. */
#include "host.h"
#include <sys/mman.h>

enum { ROUNDS = 3000 };

static pthread_t main_thread;
static volatile sig_atomic_t arrived, strayed;

static void on_signal(int sig)
{
    arrived++;
    strayed += !pthread_equal(pthread_self(), main_thread);
}

static void *bystander(void *arg)
{
    for (;;)
        pause();
    return arg;
}

/* That it sleeps is not enough: a profiler may wait for a lock of its own on the way to the read.
 */
static bool is_in_read(int place_file)
{
    char place[128] = "";
    CHECK(pread(place_file, place, sizeof place - 1, 0) > 0);
    return strstr(place, "pipe");
}

/* One signal for each round, once the parent has announced it and gone to sleep. */
static void wake_parent(pid_t parent, const volatile int *round)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/wchan", parent);
    int place_file = open(path, O_RDONLY);
    for (int sent = 0; sent < ROUNDS; sent++) {
        while (*round == sent || !is_in_read(place_file))
            usleep(20);
        CHECK(kill(parent, SIGALRM) == 0);
    }
    _exit(0);
}

int main(void)
{
    int ends[2];
    char byte;
    volatile int *round =
        mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (access("/proc/self/wchan", R_OK) != 0)
        skip("this kernel does not say where a thread sleeps");
    main_thread = pthread_self();
    pid_t parent = getpid();
    CHECK(round != MAP_FAILED && pipe(ends) == 0);
    CHECK(sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_signal}, nullptr) == 0);
    pid_t child = fork();
    if (child == 0)
        wake_parent(parent, round);
    start_thread(bystander, nullptr);
    burn_cpu(0.2);
    while (*round < ROUNDS) {
        ++*round;
        CHECK(read(ends[0], &byte, 1) == -1 && errno == EINTR);
        CHECK(arrived == *round && !strayed);
    }
    CHECK(wait_status(child) == 0);
    return ok();
}
