#include "runtime/notice.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "runtime/description.h"
#include "runtime/host.h"
#include "runtime/sigsafe/kernel/descriptor.h"
#include "runtime/sigsafe/kernel/signal_set.h"
#include "runtime/sigsafe/store/place.h"
#include "runtime/sigsafe/text.h"

static bool began_on_terminal;
static char line[2 * PATH_MAX];

/* Returns 0 for a terminal, or a negative errno. */
static long test_terminal(int fd)
{
    struct termios modes;
    return sys_call(SYS_ioctl, fd, TCGETS, &modes);
}

/* A broken pipe or a full file must not bring its signal down on the host. */
static void write_line(int fd, struct text *text)
{
    static const struct timespec no_wait;
    text_add(text, "\n");
    signal_set mask = signals_block();
    long result = sys_call(SYS_write, fd, line, text->at - line);
    signal_set raised = result == -EPIPE   ? SIGNAL_BIT(SIGPIPE)
                        : result == -EFBIG ? SIGNAL_BIT(SIGXFSZ)
                                           : 0;
    if (raised)
        sys_call(SYS_rt_sigtimedwait, &raised, nullptr, &no_wait, sizeof raised);
    signals_restore(mask);
}

void notice_problems(void)
{
    for (const char *problem = description_problems(); *problem; problem += strlen(problem) + 1) {
        struct text text = text_begin(line, sizeof line);
        text_add(&text, "pmushim: ");
        text_add(&text, problem);
        write_line(STDERR_FILENO, &text);
    }
}

void notice_prepare(void)
{
    began_on_terminal = test_terminal(STDERR_FILENO) == 0;
}

/* Adds a path as one word of a shell command, with nothing in it that a terminal would obey. */
static void add_word(struct text *text, const char *path)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./+-";
    const char *quote = path[strspn(path, plain)] ? "'" : "";
    text_add(text, quote);
    for (; *path; path++) {
        bool is_control = (unsigned char)*path < ' ' || *path == '\x7f';
        text_add(text, *path == '\'' ? "'\\''" : is_control ? "'?'" : (char[]){*path, '\0'});
    }
    text_add(text, quote);
}

static const char *from_first_folder(const char *path)
{
    size_t length = strlen(host.folder);
    bool is_below = length && strncmp(path, host.folder, length) == 0 && path[length] == '/';
    return is_below && path[length + 1] != '-' ? path + length + 1 : path;
}

static void say_where(int fd)
{
    struct text text = text_begin(line, sizeof line);
    if (!place_folder()) {
        text_add(&text, "pmushim: no profile could be written; set PMUSHIM_OUTPUT to a writable "
                        "folder with free space");
    } else {
        text_add(&text, place_is_fallback() ? "pmushim: the output folder could not be written; "
                                              "to see the report: pmushim report "
                                            : "pmushim: to see the report: pmushim report ");
        add_word(&text, from_first_folder(place_folder()));
    }
    write_line(fd, &text);
}

void notice_at_exit(void)
{
    long state = test_terminal(STDERR_FILENO);
    if (state == 0)
        say_where(STDERR_FILENO);
    if (state != -EBADF || !began_on_terminal)
        return;
    int fd = descriptor_open(
        SYS_REQUEST(SYS_openat, AT_FDCWD, "/dev/tty", O_WRONLY | O_NOCTTY | O_CLOEXEC));
    if (fd >= 0) {
        say_where(fd);
        descriptor_close(fd);
    }
}
