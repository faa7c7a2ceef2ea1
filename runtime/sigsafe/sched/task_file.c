#include "runtime/sigsafe/sched/task_file.h"

#include <fcntl.h>
#include <string.h>

#include "runtime/sigsafe/kernel/descriptor.h"
#include "runtime/sigsafe/text.h"

void task_begin(struct task *task, int tid, bool with_care)
{
    char link[48] = "";
    if (with_care)
        sys_call(SYS_readlinkat, AT_FDCWD, "/proc/thread-self", link, sizeof link - 1);
    int number = (int)text_number_after(link, "/task/");
    *task = (struct task){.number = number ? number : tid};
}

static int open_file(const struct task *task, enum task_file file)
{
    static const char *const names[] = {"/syscall", "/schedstat", "/stat", "/sched"};
    char path[48];
    struct text text = text_begin(path, sizeof path);
    text_add(&text, "/proc/self/task/");
    text_add_number(&text, (uint64_t)task->number, 10);
    text_add(&text, names[file]);
    return descriptor_open(SYS_REQUEST(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC));
}

void task_keep(struct task *task)
{
    for (int file = 0; file < TASK_LASTING_FILES; file++) {
        int fd = task->kept[file] ? -1 : open_file(task, (enum task_file)file);
        int handle = fd >= 0 ? descriptor_keep(fd) : -1;
        if (handle >= 0)
            task->kept[file] = handle + 1;
    }
}

void task_release(struct task *task)
{
    for (int file = 0; file < TASK_LASTING_FILES; file++) {
        if (task->kept[file])
            descriptor_release(task->kept[file] - 1);
        task->kept[file] = 0;
    }
}

static bool read_from(int fd, char *text, size_t size)
{
    long length = sys_call(SYS_pread64, fd, text, size - 1, 0);
    text[MAX(length, 0)] = '\0';
    return length > 0;
}

static bool read_kept(const struct task *task, enum task_file file, char *text, size_t size)
{
    int kept = (int)file < TASK_LASTING_FILES ? task->kept[file] : 0;
    int fd = kept ? descriptor_use(kept - 1) : -1;
    if (fd < 0)
        return false;
    bool is_read = read_from(fd, text, size);
    descriptor_done();
    return is_read;
}

bool task_read(const struct task *task, enum task_file file, int *held, char *text, size_t size)
{
    if (held && *held)
        return read_from(*held - 1, text, size);
    if (read_kept(task, file, text, size))
        return true;
    int fd = open_file(task, file);
    if (fd < 0)
        return false;
    bool is_read = read_from(fd, text, size);
    if (held)
        *held = fd + 1;
    else
        descriptor_close(fd);
    return is_read;
}

bool task_read_times(const struct task *task, int *held, struct task_times *times)
{
    char text[80];
    const char *at = text;
    if (!task_read(task, TASK_SCHEDSTAT, held, text, sizeof text))
        return false;
    text_take_number(&at); /* the run time, which the CPU clock gives more freshly */
    times->delay = text_take_number(&at);
    times->turns = text_take_number(&at);
    return times->turns > 0;
}
