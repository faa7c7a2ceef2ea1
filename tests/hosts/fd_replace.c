/* Puts a file of its own on every descriptor that is open, by each call that can close one.
 * A profiler must notice, and never read, write or close those numbers again. burns: 0.1 */
#include "host.h"

enum { BY_DUP2, BY_DUP3, BY_CLOSE, BY_CLOSE_RANGE, BY_SYSCALL, BY_FCLOSE, WAYS };
enum { MOST = 256 };
static int data;
static pthread_barrier_t gate;

static int list_open(int *fds)
{
    int count = 0;
    DIR *dir = opendir("/proc/self/fd");
    CHECK(dir);
    for (struct dirent *entry; count < MOST && (entry = readdir(dir));) {
        int fd = (int)strtol(entry->d_name, nullptr, 10);
        if (fd > 2 && fd != data && fd != dirfd(dir))
            fds[count++] = fd;
    }
    closedir(dir);
    return count;
}

/* Returns the number that the file is on now. */
static int replace(int fd, int way)
{
    FILE *stream;
    switch (way) {
    case BY_DUP2:
        return dup2(data, fd);
    case BY_DUP3:
        return dup3(data, fd, 0);
    case BY_CLOSE:
        close(fd);
        break;
    case BY_CLOSE_RANGE:
        CHECK(close_range(fd, fd, 0) == 0);
        break;
    case BY_SYSCALL:
        syscall(SYS_close, fd);
        break;
    default:
        stream = fdopen(fd, (fcntl(fd, F_GETFL) & O_ACCMODE) == O_WRONLY ? "w" : "r");
        CHECK(stream && fclose(stream) == 0);
    }
    return fcntl(data, F_DUPFD, fd);
}

static void *worker(void *arg)
{
    warm_up();
    pthread_barrier_wait(&gate);
    pthread_barrier_wait(&gate);
    burn_cpu(0.02);
    return nullptr;
}

static void take_over(int way)
{
    int fds[MOST];
    pthread_barrier_init(&gate, nullptr, 2);
    pthread_t t = start_thread(worker, nullptr);
    pthread_barrier_wait(&gate);
    int count = list_open(fds);
    for (int i = 0; i < count; i++)
        CHECK((fds[i] = replace(fds[i], way)) >= 0);
    pthread_barrier_wait(&gate);
    join_thread(t);
    burn_cpu(0.02);
    for (int i = 0; i < count; i++)
        CHECK(lseek(fds[i], 0, SEEK_CUR) == 0);
    exit(0);
}

static void take_over_and_watch(int way)
{
    CHECK(in_child(take_over, way) == 0);
    CHECK(lseek(data, 0, SEEK_CUR) == 0);
}

int main(void)
{
    struct rlimit limit; /* No file can be put on a number above the soft limit. */
    CHECK(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    set_limit(RLIMIT_NOFILE, limit.rlim_max);
    data = memfd_create("data", 0);
    CHECK(data >= 0 && ftruncate(data, 4096) == 0);
    for (int way = 0; way < WAYS; way++)
        take_over_and_watch(way);
    return ok();
}
