#include "report/cmd/keep_names.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "report/cmd/own_job.h"
#include "report/model/stored_names.h"

/* The bundle records in an image, whose system files the reader's machine does not have. */
#ifndef IS_BUNDLED
#define IS_BUNDLED false
#endif

/* Each launch that joins a run has a file of its own. */
static void write_names(const char *run_folder, const char *names)
{
    char *path = memory_printf("%s/XXXXXX" KEPT_NAMES_SUFFIX, run_folder);
    int fd = mkstemps(path, (int)strlen(KEPT_NAMES_SUFFIX));

    if (fd >= 0 && (dprintf(fd, "%s", names) < 0) + (close(fd) != 0))
        unlink(path);
    free(path);
}

void keep_names(const char *run_folder)
{
    /* If every rank read the whole job, the cost would grow with the square of its size. */
    const struct run_choice choice = {.path = run_folder,
                                      .prefix = own_job()->job[0] ? own_job()->prefix : nullptr};
    struct recording recording;
    struct model model;

    if (recording_open(&recording, &choice) != 0) {
        recording_free(&recording);
        return;
    }
    if (model_load(&model, &recording, &(struct filter){.locations_only = true}) == 0) {
        model_name(&model, &(struct naming){.only_users_files = !IS_BUNDLED});
        char *names = stored_names_dump_ranges(&model);
        if (names)
            write_names(run_folder, names);
        free(names);
    }
    model_free(&model);
}
