/* pmushim record: runs a command under the shim. */
#include <string.h>

#include "report/cmd/child.h"
#include "report/cmd/command.h"
#include "report/cmd/keep_names.h"
#include "report/cmd/obstacle.h"
#include "report/cmd/own_job.h"
#include "report/cmd/setup.h"
#include "report/reader/window.h"
#include "report/util/text.h"

static const struct flag_syntax syntax = {
    .usage = "record [OPTIONS] [--] COMMAND [ARGUMENTS]",
    .settings = SETTING_BIT(SETTING_IDS) - 1,
    .letters = LETTERS_RECORD,
    .takes_command = true,
    .own = {{"event", 0, "EVENTS", "the same as --sample", true, SETTING_SAMPLE},
            {"count", 0, "COUNT", "the same as --period", true, SETTING_PERIOD},
            {nullptr, 'g', .help = "record call graphs, which is the default"}},
};

static bool has_profile(const char *run)
{
    struct path_list profiles = {};

    window_list_profiles(&profiles, run, nullptr, nullptr, 1);
    bool found = profiles.count > 0;
    path_list_free(&profiles);
    return found;
}

static void say_where(const struct setup *setup, const char *run, bool explained)
{
    const struct settings *settings = &setup->settings;
    const char *output = settings->output;
    bool stored = has_profile(run);
    bool tells = stored && !settings->quiet && !(own_job()->names_run && own_job()->rank);
    bool plain = !strpbrk(output, " \t\"$&;<>|()*?");
    struct path_list fallbacks = {};

    setup_find_fallbacks(setup, &fallbacks);
    if (tells && !settings->origin[SETTING_OUTPUT])
        text_warn("recorded %s/%s; see it with `pmushim report`", output, settings->run);
    else if (tells)
        text_warn("recorded %s/%s; see it with `pmushim report %s%s%s`", output, settings->run,
                  plain ? "" : "'", output, plain ? "" : "'");
    for (size_t i = 0; i < fallbacks.count; i++) {
        char *folder = fallbacks.at[i];
        *strrchr(folder, '/') = '\0';
        text_warn("%s could not write to %s, and used %s; see it with `pmushim report %s`",
                  stored ? "some processes" : "the command", output, folder,
                  stored ? output : folder);
    }
    if (!stored && !fallbacks.count && settings->programs[0])
        text_warn("nothing was recorded; perhaps no program matched --programs %s",
                  settings->programs);
    else if (!stored && !fallbacks.count && !explained)
        text_warn("nothing was recorded; check that %s can be written to, or see `pmushim doctor`",
                  output);
    path_list_free(&fallbacks);
}

static int record(struct setup *setup)
{
    char **command = setup->flags.rest;
    struct child child;

    if (!command[0]) {
        text_warn("record needs a command, as in `pmushim record -- ./app`");
        return STATUS_USAGE;
    }
    if (!setup_load(setup, command[0]) || !setup_events(setup))
        return STATUS_USAGE;
    if (!setup_export(setup))
        return STATUS_FAILED;
    if (setup->settings.origin[SETTING_JIT] == ORIGIN_DEFAULT)
        setenv(setting_table[SETTING_JIT].variable, "enable", 1);
    setup_name_run(setup, command[0], true);
    /* It runs all the same, since the programs that it starts may be measured. */
    bool explained = obstacle_report(command[0]);
    if (!child_start(&child, command))
        return child.status;
    child_wait(&child, NO_DEADLINE);
    char *run = memory_printf("%s/%s", setup->settings.output, setup->settings.run);
    keep_names(run);
    say_where(setup, run, explained);
    free(run);
    return child_pass_status(&child);
}

int cmd_record(int argc, char **argv)
{
    return setup_run(&syntax, argc, argv, record);
}
