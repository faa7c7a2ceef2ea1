#include "runtime/sigsafe/store/file.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "runtime/sigsafe/kernel/descriptor.h"
#include "runtime/sigsafe/kernel/memory.h"
#include "runtime/sigsafe/text.h"

static struct {
    dev_t device;
    ino_t inode;
    int pin; /* a handle, or negative */
    char path[PATH_MAX];
} file;

uint64_t file_length_limit(void)
{
    return align_down(sys_limit(RLIMIT_FSIZE), MEMORY_BLOCK);
}

bool file_ensure_length(int fd, uint64_t length)
{
    struct stat status = {0};
    if (sys_call(SYS_fstat, fd, &status) < 0 || !S_ISREG(status.st_mode) || status.st_nlink != 1)
        return false;
    return (uint64_t)status.st_size >= length ||
           (length <= file_length_limit() && sys_call(SYS_ftruncate, fd, length) == 0);
}

bool file_adopt(int fd, const char *path, uint64_t length)
{
    struct stat status = {0};
    struct text text = text_begin(file.path, sizeof file.path);
    text_add(&text, path);
    sys_call(SYS_fstat, fd, &status);
    file.device = status.st_dev;
    file.inode = status.st_ino;
    file.pin = -1;
    return sys_call(SYS_ftruncate, fd, length) == 0;
}

static bool is_our_file(int fd, const char *path, int flags)
{
    struct stat status = {0};
    return sys_call(SYS_newfstatat, fd, path, &status, flags) == 0 &&
           status.st_dev == file.device && status.st_ino == file.inode;
}

static int reopen(void)
{
    int flags = O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY;
    int fd = descriptor_open(SYS_REQUEST(SYS_openat, AT_FDCWD, file.path, flags));
    if (fd < 0 || is_our_file(fd, "", AT_EMPTY_PATH))
        return fd;
    descriptor_close(fd);
    return -ESTALE;
}

long file_set_length(uint64_t length)
{
    long result;
    int fd = file.pin >= 0 ? descriptor_use(file.pin) : -EBADF;
    if (fd >= 0) {
        result = sys_call(SYS_ftruncate, fd, length);
        descriptor_done();
    } else if ((result = fd = reopen()) >= 0) {
        result = sys_call(SYS_ftruncate, fd, length);
        descriptor_close(fd);
    } else if (fd == -EMFILE && is_our_file(AT_FDCWD, file.path, AT_SYMLINK_NOFOLLOW)) {
        result = sys_call(SYS_truncate, file.path, length);
    }
    return result;
}

void file_pin(void)
{
    int fd = file.pin < 0 ? reopen() : -1;
    if (fd >= 0)
        file.pin = descriptor_keep(fd);
}
