#include "report/cmd/output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "report/cmd/command.h"
#include "report/util/text.h"

static void open_pager(struct output *output)
{
    setenv("LESS", "FRSX", 0);

    const char *pager = getenv("PMUSHIM_PAGER") ? getenv("PMUSHIM_PAGER") : getenv("PAGER");
    if (!pager)
        pager = "command -v less >/dev/null && exec less; exec cat";
    if (!*pager)
        return;

    /* A pager is a shell command by convention. NOLINTNEXTLINE(*-env33-c,*-processor,*Taint) */
    FILE *pipe = popen(pager, "we");
    if (!pipe)
        return;
    /* Quitting the pager early is no failure, and the prompt must wait for it. */
    signal(SIGPIPE, SIG_IGN);
    output->file = pipe;
    output->paged = true;
}

static void open_terminal(struct output *output, unsigned flags)
{
    const char *term = getenv("TERM"), *no_colour = getenv("NO_COLOR");
    bool capable = term && strcmp(term, "dumb") != 0;
    struct winsize size = {};

    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    output->terminal = true;
    output->colour = capable && !(no_colour && *no_colour);
    output->width = size.ws_col;
    output->height = size.ws_row;
    if (capable && flags & OUTPUT_PAGED)
        open_pager(output);
}

static int open_file(struct output *output, const char *path, unsigned flags)
{
    *output = (struct output){.file = stdout};
    if (path && strcmp(path, "-") != 0) {
        output->path = path;
        output->file = fopen(path, "we");
        if (!output->file)
            text_warn("cannot write %s: %s; name another file with -o", path, strerror(errno));
        return output->file ? STATUS_OK : STATUS_FAILED;
    }
    if (!isatty(STDOUT_FILENO))
        return STATUS_OK;
    if (flags & OUTPUT_BINARY) {
        text_warn("this format is binary, and standard output is a terminal; name a file with -o");
        return STATUS_USAGE;
    }
    open_terminal(output, flags);
    return STATUS_OK;
}

int output_open(struct output *output, const char *path, unsigned flags)
{
    static char buffer[1 << 16]; /* a command opens one output */
    int status = open_file(output, path, flags);

    if (status != STATUS_OK)
        return status;
    __fsetlocking(output->file, FSETLOCKING_BYCALLER);
    if (!output->terminal)
        setvbuf(output->file, buffer, _IOFBF, sizeof buffer);
    return STATUS_OK;
}

int output_close(struct output *output)
{
    if (output->paged) {
        pclose(output->file);
        return STATUS_OK;
    }

    bool failed = ferror(output->file);
    failed |= (output->path ? fclose(output->file) : fflush(output->file)) != 0;
    if (failed)
        text_warn("cannot write %s: %s", output->path ? output->path : "the output",
                  strerror(errno));
    return failed ? STATUS_FAILED : STATUS_OK;
}
