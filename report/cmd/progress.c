/* The progress line. A thread draws it, because the long steps are single library calls. */
#include <pthread.h>
#include <time.h>
#include <unistd.h>

#include "include/units.h"
#include "report/cmd/output.h"
#include "report/util/text.h"

enum { PAUSE_NS = 400000000, LINE_WIDTH = 70 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t ended = PTHREAD_COND_INITIALIZER;
static pthread_t painter;
static bool active;
static char line[2 * LINE_WIDTH];

static void *paint(void *unused)
{
    bool painted = false;

    pthread_mutex_lock(&lock);
    while (active) {
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_sec += (until.tv_nsec + PAUSE_NS) / (long)NS_PER_SECOND;
        until.tv_nsec = (until.tv_nsec + PAUSE_NS) % (long)NS_PER_SECOND;
        if (pthread_cond_timedwait(&ended, &lock, &until) == 0 || !active)
            continue;
        text_put_column(stderr, line, LINE_WIDTH);
        fputc('\r', stderr);
        painted = true;
    }
    if (painted)
        fprintf(stderr, "%*s\r", LINE_WIDTH, "");
    pthread_mutex_unlock(&lock);
    return unused;
}

void progress_begin(const char *what)
{
    pthread_mutex_lock(&lock);
    snprintf(line, sizeof line, "pmushim: %s", what);
    active = isatty(STDERR_FILENO) && pthread_create(&painter, nullptr, paint, nullptr) == 0;
    pthread_mutex_unlock(&lock);
}

void progress_module(const char *module, size_t index, size_t count)
{
    pthread_mutex_lock(&lock);
    snprintf(line, sizeof line, "pmushim: finding names, %zu of %zu: %s", index + 1, count, module);
    pthread_mutex_unlock(&lock);
}

void progress_end(void)
{
    pthread_mutex_lock(&lock);
    bool was_active = active;
    active = false;
    pthread_cond_signal(&ended);
    pthread_mutex_unlock(&lock);
    if (was_active)
        pthread_join(painter, nullptr);
}
