#include "report/cmd/own_job.h"

#include <unistd.h>

#include "report/util/file.h"

static bool read_file(const char *path, char *buffer, size_t size)
{
    struct stat status;
    int fd = file_open_regular(path, &status);
    size_t length = fd < 0 ? 0 : file_read_start(fd, buffer, size - 1);

    if (fd >= 0)
        close(fd);
    buffer[length] = '\0';
    return length > 0;
}

static bool reads_terminal(void)
{
    return isatty(STDIN_FILENO);
}

const struct job_member *own_job(void)
{
    static struct job_member member;

    if (!member.job[0])
        job_find(&member, environ, &(struct job_senses){read_file, reads_terminal});
    return &member;
}
