#include "runtime/output.h"

#include <string.h>

#include "config/run_name.h"
#include "runtime/environment.h"
#include "runtime/host.h"
#include "runtime/peers.h"
#include "runtime/sigsafe/kernel/clock.h"
#include "runtime/sigsafe/kernel/sys.h"
#include "runtime/sigsafe/store/place.h"
#include "runtime/sigsafe/text.h"

static char temporary[PLACE_TEMPORARY_MAX];

static void make_absolute(char *setting, size_t size)
{
    static char path[PATH_MAX];
    struct text text = text_begin(path, MIN(size, sizeof path));
    text_add_path(&text, host.folder, setting);
    while (text.at > path + 1 && text.at[-1] == '/')
        *--text.at = '\0';
    if (setting[0] && !text.overflowed)
        memcpy(setting, path, (size_t)(text.at - path) + 1);
}

void output_choose(struct settings *settings)
{

    make_absolute(settings->output, sizeof settings->output);
    make_absolute(settings->config, sizeof settings->config);
    make_absolute(settings->sysfs, sizeof settings->sysfs);
    if (!settings->run[0] && peers.names_run)
        memcpy(settings->run, peers.job, sizeof peers.job);
    if (!settings->run[0])
        run_name_make(settings->run, sizeof settings->run, clock_realtime(), host.command,
                      (uint32_t)(sys_random() >> 32));
    const char *wanted = environment_value(environment_of_host(), "TMPDIR");
    struct text text = text_begin(temporary, sizeof temporary);
    text_add(&text,
             wanted && wanted[0] == '/' && strlen(wanted) < sizeof temporary ? wanted : "/tmp");
    bool claims_job = peers.names_run && strcmp(peers.job, settings->run) != 0;
    place_choose(settings, (struct place_names){peers.prefix, host.name,
                                                claims_job ? peers.job : nullptr, temporary});
}
