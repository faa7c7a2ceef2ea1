#include "runtime/callbacks.h"

#include "runtime/threads.h"

typedef void callback(union sigval value);

/* clang-format off */
#define EIGHT(each, row) each(row, 0) each(row, 1) each(row, 2) each(row, 3) \
                         each(row, 4) each(row, 5) each(row, 6) each(row, 7)
#define ALL(each) EIGHT(each, 0) EIGHT(each, 1) EIGHT(each, 2) EIGHT(each, 3)
/* clang-format on */

static callback *_Atomic targets[32];

#define DEFINE(row, column)                                                                        \
    static void relay_##row##column(union sigval value)                                            \
    {                                                                                              \
        threads_adopt(targets[(row) * 8 + (column)]);                                              \
        targets[(row) * 8 + (column)](value);                                                      \
    }
ALL(DEFINE)

#define NAME(row, column) relay_##row##column,
static callback *const relays[] = {ALL(NAME)};

void callbacks_follow(struct sigevent *event)
{
    callback *function =
        event->sigev_notify == SIGEV_THREAD ? event->sigev_notify_function : nullptr;
    for (size_t i = 0; function && i < COUNT_OF(relays); i++) {
        callback *found = nullptr;
        if (function == relays[i] ||
            atomic_compare_exchange_strong(&targets[i], &found, function) || found == function) {
            event->sigev_notify_function = relays[i];
            return;
        }
    }
}

void callbacks_unfollow(struct sigevent *event)
{
    for (size_t i = 0; event->sigev_notify == SIGEV_THREAD && i < COUNT_OF(relays); i++)
        if (event->sigev_notify_function == relays[i])
            event->sigev_notify_function = targets[i];
}
