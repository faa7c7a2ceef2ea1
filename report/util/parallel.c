#include "report/util/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { MAX_HELPERS = 7 };

struct work {
    void (*job)(void *context, size_t index);
    void *context;
    size_t count;
    atomic_size_t next;
};

static void *take_jobs(void *argument)
{
    struct work *work = argument;

    for (size_t index = work->next++; index < work->count; index = work->next++)
        work->job(work->context, index);
    return nullptr;
}

/* The call fails only where there are more cores than the set has room for. */
static size_t usable_cores(void)
{
    cpu_set_t cores;

    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores)
                                                           : CPU_SETSIZE;
}

void parallel_run(size_t count, void (*job)(void *context, size_t index), void *context)
{
    struct work work = {job, context, count, 0};
    pthread_t helpers[MAX_HELPERS];
    size_t cores = usable_cores();
    size_t started = 0;

    while (started < MAX_HELPERS && started + 1 < count && started + 1 < cores &&
           pthread_create(&helpers[started], nullptr, take_jobs, &work) == 0)
        started++;
    take_jobs(&work);
    while (started)
        pthread_join(helpers[--started], nullptr);
}
