/* pmushim ctl: pauses or resumes a run, by a word in the ledgers that its processes have mapped. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "report/cmd/command.h"
#include "report/cmd/input.h"
#include "report/util/text.h"

static bool give_order(const char *ledger, uint64_t order)
{
    int fd = open(ledger, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    struct stat status;
    bool is_ledger = fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
                     status.st_nlink == 1 && status.st_size == sizeof(struct format_ledger);
    bool given = is_ledger && pwrite(fd, &order, sizeof order,
                                     offsetof(struct format_ledger, order)) == sizeof order;

    if (!given)
        text_warn("cannot write %s: %s; run this as the user that the program runs as", ledger,
                  fd >= 0 && !is_ledger ? "it is not a ledger" : strerror(errno));
    if (fd >= 0)
        close(fd);
    return given;
}

static int order_runs(const struct recording *recording, bool pause)
{
    struct path_list ledgers = {};
    struct timespec now;
    int status = STATUS_OK;

    clock_gettime(CLOCK_REALTIME, &now);
    uint64_t order = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
    order = (order & ~(uint64_t)FORMAT_ORDER_PAUSE) | (pause ? FORMAT_ORDER_PAUSE : 0);
    VEC_EACH (folder, &recording->folders)
        folder_list(&ledgers, *folder, "*" FORMAT_LEDGER_SUFFIX, SIZE_MAX);
    if (!ledgers.count) {
        text_warn("that folder has no ledger to hold the order; name the run's output folder");
        status = STATUS_FAILED;
    }
    VEC_EACH (ledger, &ledgers)
        if (!give_order(*ledger, order))
            status = STATUS_FAILED;
    path_list_free(&ledgers);
    return status;
}

static int pause_runs(const struct recording *recording)
{
    return order_runs(recording, true);
}

static int resume_runs(const struct recording *recording)
{
    return order_runs(recording, false);
}

int cmd_ctl(int argc, char **argv)
{
    struct input input = {};
    int status = input_run_flags(&input, "ctl pause|resume [OPTIONS] [DIR]", argc, argv);

    if (status != INPUT_GO_ON)
        return status;

    const char *verb = optind < argc ? argv[optind++] : "";
    bool pause = strcmp(verb, "pause") == 0;
    if (!pause && strcmp(verb, "resume") != 0) {
        text_warn("ctl needs an order; write `pmushim ctl pause` or `pmushim ctl resume`");
        return STATUS_USAGE;
    }
    return input_with_folders(&input, argc - optind, argv + optind,
                              pause ? pause_runs : resume_runs);
}
