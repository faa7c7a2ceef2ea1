/* Every way to start a thread that runs the host's code. */
#include <threads.h>

#include "preload/next.h"
#include "runtime/libc.h"
#include "runtime/threads.h"

DECLARE_NEXT(pthread_create);
DECLARE_NEXT(thrd_create);

/* Each ends in a tail call, so that the host's backtraces have no frame of ours. */
static void *start_posix(void *thread)
{
    struct thread_call call = threads_begin(thread);
    return ((void *(*)(void *))call.function)(call.argument);
}

static int start_c11(void *thread)
{
    struct thread_call call = threads_begin(thread);
    return ((thrd_start_t)call.function)(call.argument);
}

/* A new thread starts with the host's mask made real, since it has no view of its own yet. */
static int finish(struct thread *thread, signal_set revealed, int error)
{
    if (thread && error)
        threads_abandon(thread);
    signal_mask_conceal(revealed);
    return error;
}

EXPORT int pthread_create(pthread_t *id, const pthread_attr_t *attributes,
                          void *(*function)(void *), void *argument)
{
    pthread_attr_t room;
    attributes = libc_widen_stack(attributes, &room);
    struct thread *thread = threads_prepare(attributes, function, argument);
    signal_set revealed = signal_mask_reveal();
    return finish(thread, revealed,
                  NEXT(pthread_create)(id, attributes, thread ? start_posix : function,
                                       thread ? thread : argument));
}

EXPORT int thrd_create(thrd_t *id, thrd_start_t function, void *argument)
{
    struct thread *thread = threads_prepare(nullptr, function, argument);
    signal_set revealed = signal_mask_reveal();
    return finish(thread, revealed,
                  NEXT(thrd_create)(id, thread ? start_c11 : function, thread ? thread : argument));
}
