#include "runtime/sigsafe/kernel/copy.h"

#include <fcntl.h>

#include "runtime/sigsafe/kernel/apart.h"
#include "runtime/sigsafe/kernel/descriptor.h"
#include "runtime/sigsafe/kernel/sys.h"

static atomic_bool was_refused;
static THREAD_LOCAL const int *file; /* within copy_within: a descriptor, or a negative errno */

struct job {
    void (*function)(void *);
    void *argument;
};

struct reading {
    void *buffer;
    uintptr_t address;
    size_t size;
    long length;
};

static void run_with_file(void *argument)
{
    const struct job *job = argument;
    int fd = descriptor_open(
        SYS_REQUEST(SYS_openat, AT_FDCWD, "/proc/thread-self/mem", O_RDONLY | O_CLOEXEC));
    file = &fd;
    job->function(job->argument);
    file = nullptr;
    if (fd >= 0)
        descriptor_close(fd);
}

void copy_within(void (*function)(void *), void *argument)
{
    if (was_refused && !file)
        apart_run(run_with_file, &(struct job){function, argument});
    else
        function(argument);
}

static void read_file(void *argument)
{
    struct reading *part = argument;
    long length =
        *file < 0 ? 0 : sys_call(SYS_pread64, *file, part->buffer, part->size, part->address);
    part->length = *file < 0 ? *file : MAX(length, 0);
}

/* The pid is our own tid, as the main thread may be gone. */
long copy_memory(void *buffer, uintptr_t address, size_t size)
{
    if (!file || *file < 0) {
        struct iovec to = {buffer, size}, from = {as_pointer(address), size};
        long length = sys_call(SYS_process_vm_readv, sys_call(SYS_gettid), &to, 1, &from, 1, 0);
        if (length >= 0 || length == -EFAULT || length == -ENOMEM)
            return MAX(length, 0);
        was_refused = true;
    }
    struct reading part = {buffer, address, size, 0};
    copy_within(read_file, &part);
    return part.length;
}

/* The kernel pins each part of the other process, and merely copies those of the caller. So the
 * parts are the caller's, and are written to the buffer as if that were another's. */
size_t copy_parts(struct iovec buffer, const struct iovec *parts, size_t count)
{
    long length =
        sys_call(SYS_process_vm_writev, sys_call(SYS_gettid), parts, count, &buffer, 1, 0);
    return (size_t)MAX(length, 0);
}
