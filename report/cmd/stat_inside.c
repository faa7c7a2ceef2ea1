#include "report/cmd/stat_inside.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "config/files.h"
#include "report/cmd/child.h"
#include "report/util/text.h"

enum { PATIENCE_NS = 50000000, POLL_US = 1000 };

bool inside_open(struct setup *setup)
{
    const char *folders[] = {getenv("TMPDIR"), "/tmp", "/dev/shm", "."};
    char *output = setup->settings.output;
    bool made = false;

    for (size_t i = 0; i < COUNT_OF(folders) && !made; i++)
        made = folders[i] && *folders[i] &&
               snprintf(output, PATH_MAX, "%s/pmushim-stat-XXXXXX", folders[i]) < PATH_MAX &&
               mkdtemp(output);
    if (!made) {
        text_warn("cannot make a temporary folder: %s; set TMPDIR to one that can be written to",
                  strerror(errno));
        return false;
    }
    if (setup_export(setup))
        return true;
    inside_close(setup);
    return false;
}

static void credit_unfinished(struct recording *recording, const struct format_usage *whole)
{
    struct profile *unfinished = nullptr;

    VEC_EACH (profile, &recording->profiles)
        if (!profile->unusable && profile->header.ending == ENDING_NONE)
            unfinished = profile;
    for (size_t field = 0; unfinished && field < USAGE_FIELDS; field++) {
        uint64_t known = recording->overflow.usage.value[field];
        VEC_EACH (profile, &recording->profiles)
            known += profile->header.usage.value[field];
        if (whole->value[field] > known)
            unfinished->header.usage.value[field] += whole->value[field] - known;
    }
}

bool inside_read_final(const struct setup *setup, const struct format_usage *whole,
                       struct model *model)
{
    const struct run_choice choice = {.path = setup->settings.output, .run = setup->settings.run};
    struct recording recording;

    recording_open(&recording, &choice);
    credit_unfinished(&recording, whole);
    return model_load(model, &recording, &(struct filter){.counters_only = true}) == 0;
}

static bool is_fresh(const struct model *model, uint64_t tick, uint64_t interval)
{
    VEC_EACH (process, &model->processes)
        if (process->running && process->started < tick && process->ended + interval / 8 < tick)
            return false;
    return true;
}

bool inside_read_live(const struct setup *setup, uint64_t tick, struct model *model)
{
    uint64_t interval = setup->settings.interval_ns;
    uint64_t give_up = monotonic_ns() + (interval / 2 < PATIENCE_NS ? interval / 2 : PATIENCE_NS);

    for (;;) {
        bool loaded = inside_read_final(setup, &(struct format_usage){{0}}, model);
        if ((loaded && is_fresh(model, tick, interval)) || monotonic_ns() >= give_up)
            return loaded;
        model_free(model);
        usleep(POLL_US);
    }
}

/* The folder may be another user's, who could put a link in its place. */
static void remove_run(const char *path)
{
    struct folder_walk files = {.folder =
                                    open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)};

    for (const char *name; (name = folder_next(&files));)
        unlinkat(files.folder, name, 0);
    folder_close(files.folder);
    rmdir(path);
}

void inside_forget_run(const struct setup *setup)
{
    struct path_list runs = {};

    VEC_PUSH(&runs, memory_printf("%s/%s", setup->settings.output, setup->settings.run));
    setup_find_fallbacks(setup, &runs);
    VEC_EACH (run, &runs)
        remove_run(*run);
    path_list_free(&runs);
}

void inside_close(const struct setup *setup)
{
    rmdir(setup->settings.output);
}
