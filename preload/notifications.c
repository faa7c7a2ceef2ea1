/* Every way to have libc call the host on a thread of libc's own making (SIGEV_THREAD). */
#include <aio.h>
#include <mqueue.h>
#include <time.h>

#include "preload/next.h"
#include "runtime/callbacks.h"

DECLARE_NEXT(timer_create);
DECLARE_NEXT(mq_notify);
DECLARE_NEXT(getaddrinfo_a);
DECLARE_NEXT(aio_read);
DECLARE_NEXT(aio_write);
DECLARE_NEXT(aio_fsync);
DECLARE_NEXT(aio_return);
DECLARE_NEXT(lio_listio);

static struct sigevent *followed(const struct sigevent *event, struct sigevent *copy)
{
    if (!event)
        return nullptr;
    *copy = *event;
    callbacks_follow(copy);
    return copy;
}

EXPORT int timer_create(clockid_t clock, struct sigevent *event, timer_t *timer)
{
    struct sigevent copy;
    return NEXT(timer_create)(clock, followed(event, &copy), timer);
}

EXPORT int mq_notify(mqd_t queue, const struct sigevent *event)
{
    struct sigevent copy;
    return NEXT(mq_notify)(queue, followed(event, &copy));
}

EXPORT int getaddrinfo_a(int mode, struct gaicb *list[], int count, struct sigevent *event)
{
    struct sigevent copy;
    return NEXT(getaddrinfo_a)(mode, list, count, followed(event, &copy));
}

/* libc reads a request's sigevent when the work is done, so here it is changed in place. */
static struct aiocb *followed_request(struct aiocb *request)
{
    callbacks_follow(&request->aio_sigevent);
    return request;
}

EXPORT int aio_read(struct aiocb *request)
{
    return NEXT(aio_read)(followed_request(request));
}
EXPORT_ALIAS(aio_read64, aio_read);

EXPORT int aio_write(struct aiocb *request)
{
    return NEXT(aio_write)(followed_request(request));
}
EXPORT_ALIAS(aio_write64, aio_write);

EXPORT int aio_fsync(int operation, struct aiocb *request)
{
    return NEXT(aio_fsync)(operation, followed_request(request));
}
EXPORT_ALIAS(aio_fsync64, aio_fsync);

EXPORT ssize_t aio_return(struct aiocb *request)
{
    callbacks_unfollow(&request->aio_sigevent);
    return NEXT(aio_return)(request);
}
EXPORT_ALIAS(aio_return64, aio_return);

/* Under a name of its own, as the libcs disagree on the type of the list. */
EXPORT int submit_list(int mode, struct aiocb *const list[], int count,
                       struct sigevent *event) __asm__("lio_listio");
int submit_list(int mode, struct aiocb *const list[], int count, struct sigevent *event)
{
    struct sigevent copy;
    for (int i = 0; i < count; i++)
        if (list[i])
            followed_request(list[i]);
    return NEXT(lio_listio)(mode, list, count, followed(event, &copy));
}
EXPORT_ALIAS(lio_listio64, lio_listio);
