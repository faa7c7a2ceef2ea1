/* Usage: brief_tasks SCENE. Work in pieces shorter than a tick, and in awkward processes. */
#include "tests/hosts/host.h"

static KEEP_FRAME void tiny(void)
{
    spin(0.0003);
}

static KEEP_FRAME void medium(void)
{
    spin(0.006);
}

/* One start routine for every thread, as runtimes have. */
static void *call(void *function)
{
    ((void (*)(void))function)();
    return nullptr;
}

/* 0.6 s in each of tiny and medium. */
static void mixed_threads(char **argv)
{
    for (int i = 0; i < 2100; i++)
        join_thread(start_thread(call, i % 21 ? tiny : medium));
}

static void burn_microseconds(int microseconds)
{
    burn_cpu(microseconds / 1e6);
}

static void short_processes(char **argv)
{
    for (int i = 0; i < 100; i++)
        CHECK(in_child(burn_microseconds, 1000) == 0);
}

static void *forker(void *arg)
{
    for (int i = 0; i < 30; i++)
        CHECK(in_child(burn_microseconds, 8000) == 0);
    return arg;
}

static void concurrent_forks(char **argv)
{
    size_t size = 32 << 20; /* so that the forks are slow enough to overlap */
    memset(guarded(size), 1, size);
    pthread_t others[] = {start_thread(forker, nullptr), start_thread(forker, nullptr)};
    forker(nullptr);
    for (int i = 0; i < COUNT(others); i++)
        join_thread(others[i]);
}

static void jailed_child(char **argv)
{
    CHECK(chroot("jail") == 0 && in_child(burn_microseconds, 200000) == 0);
}

static void exec_twice(char **argv)
{
    burn_cpu(0.3);
    execl(SELF, argv[0], "exec-once", nullptr);
}

static void exec_once(char **argv)
{
    execl(SELF, argv[0], "nothing", nullptr);
}

static void become_daemon(char **argv)
{
    burn_cpu(0.015);
    CHECK(daemon(1, 1) == 0);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(char **argv);
    } scenes[] = {{"mixed-threads", mixed_threads},
                  {"short-processes", short_processes},
                  {"concurrent-forks", concurrent_forks},
                  {"jailed-child", jailed_child},
                  {"exec-twice", exec_twice},
                  {"exec-once", exec_once},
                  {"daemon", become_daemon}};
    for (int i = 0; argc > 1 && i < COUNT(scenes); i++)
        if (strcmp(argv[1], scenes[i].name) == 0)
            scenes[i].play(argv);
    return 0;
}
