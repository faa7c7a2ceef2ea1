#include "runtime/sigsafe/store/file.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>

#include "runtime/sigsafe/kernel/apart.h"
#include "runtime/sigsafe/kernel/descriptor.h"
#include "runtime/sigsafe/kernel/memory.h"
#include "runtime/sigsafe/text.h"

static struct file {
    dev_t device;
    ino_t inode;
    char path[PATH_MAX];
} files[2], *file = files;

THREAD_LOCAL uint64_t store_faults;

static int pin = -1; /* a handle, or negative */

static struct file *next_file(void)
{
    return &files[file == files];
}

uint64_t file_length_limit(void)
{
    return align_down(sys_limit(RLIMIT_FSIZE), MEMORY_BLOCK);
}

/* Where a plain store would raise SIGBUS for want of disk blocks, the kernel's own gives EFAULT. */
long file_back_page(void *address)
{
    long result = sys_call(SYS_clock_gettime, CLOCK_MONOTONIC_COARSE, address);
    if (result == 0)
        memset(address, 0, sizeof(struct timespec));
    store_faults++;
    return result;
}

char *file_map(int fd, size_t size)
{
    long address = sys_call(SYS_mmap, nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (address < 0)
        return nullptr;
    sys_call(SYS_madvise, address, size, MADV_RANDOM); /* no read-ahead of holes */
    return as_pointer((uintptr_t)address);
}

bool file_ensure_length(int fd, uint64_t length)
{
    struct stat status = {};
    if (sys_call(SYS_fstat, fd, &status) < 0 || !S_ISREG(status.st_mode) || status.st_nlink != 1)
        return false;
    return (uint64_t)status.st_size >= length ||
           (length <= file_length_limit() && sys_call(SYS_ftruncate, fd, length) == 0);
}

bool file_prepare(int fd, const char *path, uint64_t length)
{
    struct stat status = {};
    struct file *next = next_file();
    struct text text = text_begin(next->path, sizeof next->path);
    text_add(&text, path);
    sys_call(SYS_fstat, fd, &status);
    next->device = status.st_dev;
    next->inode = status.st_ino;
    return sys_call(SYS_ftruncate, fd, length) == 0;
}

void file_switch(void)
{
    if (pin >= 0)
        descriptor_release(pin);
    pin = -1;
    file = next_file();
}

void file_after_fork(void)
{
    pin = -1;
}

static bool is_our_file(int fd, const char *path, int flags)
{
    struct stat status = {};
    return sys_call(SYS_newfstatat, fd, path, &status, flags) == 0 &&
           status.st_dev == file->device && status.st_ino == file->inode;
}

static int reopen(void)
{
    int flags = O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY;
    int fd = descriptor_open(SYS_REQUEST(SYS_openat, AT_FDCWD, file->path, flags));
    if (fd < 0 || is_our_file(fd, "", AT_EMPTY_PATH))
        return fd;
    descriptor_close(fd);
    return -ESTALE;
}

/* Takes a length, and leaves the result in its place. */
static void set_length_by_path(void *argument)
{
    long *length = argument;
    int fd = reopen();
    if (fd >= 0) {
        *length = sys_call(SYS_ftruncate, fd, *length);
        descriptor_close(fd);
    } else if (fd == -EMFILE && is_our_file(AT_FDCWD, file->path, AT_SYMLINK_NOFOLLOW)) {
        *length = sys_call(SYS_truncate, file->path, *length);
    } else {
        *length = fd;
    }
}

long file_set_length(uint64_t length)
{
    long result = (long)length;
    int fd = pin >= 0 ? descriptor_use(pin) : -EBADF;
    if (fd >= 0) {
        result = sys_call(SYS_ftruncate, fd, length);
        descriptor_done();
    } else {
        apart_run(set_length_by_path, &result);
    }
    return result;
}

void file_pin(void)
{
    int fd = pin < 0 ? reopen() : -1;
    if (fd >= 0)
        pin = descriptor_keep(fd);
}
