/* Spends its time inside libc, and in a function that libc calls back, on two threads. */
#include "tests/hosts/host.h"

enum { ITEMS = 2000 };

static KEEP_FRAME int compare(const void *one, const void *other)
{
    return strcmp(*(char *const *)one, *(char *const *)other);
}

static KEEP_FRAME void format_and_sort(void)
{
    char *items[ITEMS];
    for (int i = 0; i < ITEMS; i++)
        CHECK(asprintf(&items[i], "%x %g %s", i * 2654435761U, i / 7.0, "word") > 0);
    qsort(items, ITEMS, sizeof *items, compare);
    for (int i = 0; i < ITEMS; i++) {
        CHECK(strtod(strchr(items[i], ' '), nullptr) >= 0);
        free(items[i]);
    }
}

static KEEP_FRAME void *work(void *arg)
{
    while (cpu_now() < 0.5)
        format_and_sort();
    return arg;
}

int main(void)
{
    pthread_t other = start_thread(work, nullptr);
    work(nullptr);
    join_thread(other);
    return 0;
}
