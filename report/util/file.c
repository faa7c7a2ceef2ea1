#include "report/util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

static char boot_id[64];

int file_open_regular(const char *path, struct stat *status)
{
    if (stat(path, status) != 0)
        return -errno;
    if (!S_ISREG(status->st_mode))
        return -EINVAL;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    return fd < 0 ? -errno : fd;
}

size_t file_read_start(int fd, void *buffer, size_t size)
{
    return file_read_at(fd, buffer, size, 0);
}

size_t file_read_at(int fd, void *buffer, size_t size, size_t offset)
{
    size_t done = 0;

    while (done < size) {
        ssize_t got = pread(fd, (char *)buffer + done, size - done, (off_t)(offset + done));
        if (got <= 0)
            break;
        done += (size_t)got;
    }
    return done;
}

static void read_boot_id(void)
{
    struct stat status;
    int fd = file_open_regular("/proc/sys/kernel/random/boot_id", &status);

    if (fd < 0)
        return;
    file_read_start(fd, boot_id, sizeof boot_id - 1);
    boot_id[strcspn(boot_id, "\n")] = '\0';
    close(fd);
}

const char *file_boot_id(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, read_boot_id);
    return boot_id;
}
