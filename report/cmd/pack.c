/* pmushim pack: writes a run and its names to one file. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "report/cmd/command.h"
#include "report/cmd/input.h"
#include "report/model/stored_names.h"
#include "report/reader/pack.h"
#include "report/util/text.h"

static int write_pack(const struct model *model, const char *path)
{
    char *names = stored_names_dump(model);
    /* As private as the profiles: it holds paths and kernel addresses. */
    int fd = strcmp(path, "-") == 0 ? dup(STDOUT_FILENO)
                                    : open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    bool written = names && fd >= 0 && pack_write(fd, &model->recording, names);

    if (!written)
        text_warn("cannot write %s: %s; name another file with -o", path, strerror(errno));
    free(names);
    return written ? STATUS_OK : STATUS_FAILED;
}

int cmd_pack(int argc, char **argv)
{
    static const struct option flags[] = {INPUT_CHOICE_FLAGS,
                                          {"output", required_argument, nullptr, 'o'},
                                          {"help", no_argument, nullptr, 'h'},
                                          {0}};
    struct input input = {.filter.locations_only = true};
    const char *path = nullptr;
    int flag;

    while ((flag = getopt_long(argc, argv, INPUT_CHOICE_LETTERS "o:h", flags, nullptr)) != -1) {
        if (flag == 'h') {
            printf("usage: pmushim pack [OPTIONS] [DIR] -o FILE\n\n%s"
                   "  -o, --output FILE     the pack, or - for standard output\n",
                   input_choice_help);
            return STATUS_OK;
        }
        if (flag == 'o')
            path = optarg;
        else if (input_flag(&input, flag, optarg) != STATUS_OK)
            return STATUS_USAGE;
    }
    if (input_operands(&input, argc - optind, argv + optind) != STATUS_OK)
        return STATUS_USAGE;
    if (!path || (strcmp(path, "-") == 0 && isatty(STDOUT_FILENO))) {
        text_warn("pack needs a file to write; add -o FILE");
        return STATUS_USAGE;
    }

    struct model model;
    int status = input_load(&input, INPUT_WANT_INLINES | INPUT_WANT_LINES, &model);
    if (status == STATUS_OK)
        status = write_pack(&model, path);
    model_free(&model);
    return status;
}
