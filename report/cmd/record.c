/* pmushim record: runs a command under the shim. */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "config/files.h"
#include "report/cmd/child.h"
#include "report/cmd/command.h"
#include "report/cmd/obstacle.h"
#include "report/cmd/setup.h"

static const struct flag_syntax syntax = {
    .usage = "record [OPTIONS] [--] COMMAND [ARGUMENTS]",
    .settings = SETTING_BIT(SETTING_IDS) - 1,
    .letters = LETTERS_RECORD,
    .takes_command = true,
    .own = {{"event", 0, "EVENTS", "the same as --sample", true, SETTING_SAMPLE},
            {"count", 0, "COUNT", "the same as --period", true, SETTING_PERIOD},
            {NULL, 'g', .help = "record call graphs, which is the default"}},
};

static bool has_profile(const char *output, const char *run)
{
    int parent = folder_open(AT_FDCWD, output);
    struct folder_walk walk = {.folder = folder_open(parent, run)};
    bool found = false;

    for (const char *name; !found && (name = folder_next(&walk));)
        found = strrchr(name, '.') && !strcmp(strrchr(name, '.'), FORMAT_PROFILE_SUFFIX);
    folder_close(walk.folder);
    folder_close(parent);
    return found;
}

static void say_where(const struct setup *setup, bool explained)
{
    const struct settings *settings = &setup->settings;
    const char *output = settings->output;
    bool stored = has_profile(output, settings->run);
    bool plain = !strpbrk(output, " \t\"$&;<>|()*?");
    glob_t fallbacks;

    setup_find_fallbacks(setup, &fallbacks);
    if (stored && !settings->quiet && !settings->origin[SETTING_OUTPUT])
        warnx("recorded %s/%s; see it with `pmushim report`", output, settings->run);
    else if (stored && !settings->quiet)
        warnx("recorded %s/%s; see it with `pmushim report %s%s%s`", output, settings->run,
              plain ? "" : "'", output, plain ? "" : "'");
    for (size_t i = 0; i < fallbacks.gl_pathc; i++) {
        char *folder = fallbacks.gl_pathv[i];
        *strrchr(folder, '/') = '\0';
        warnx("%s could not write to %s, and used %s; see it with `pmushim report %s`",
              stored ? "some processes" : "the command", output, folder, stored ? output : folder);
    }
    if (!stored && !fallbacks.gl_pathc && !explained)
        warnx(
            "nothing was recorded; check that %s or %s can be written to, or see `pmushim doctor`",
            output, temporary_folder());
    globfree(&fallbacks);
}

static int record(struct setup *setup)
{
    char **command = setup->flags.rest;
    struct child child;

    if (!command[0]) {
        warnx("record needs a command, as in `pmushim record -- ./app`");
        return STATUS_USAGE;
    }
    if (!setup_load(setup, command[0]) || !setup_events(setup))
        return STATUS_USAGE;
    if (!setup_export(setup))
        return STATUS_FAILED;
    setup_name_run(setup, command[0], true);
    /* It runs all the same, since the programs that it starts may be measured. */
    bool explained = obstacle_report(command[0]);
    if (!child_start(&child, command))
        return child.status;
    child_wait(&child, NO_DEADLINE);
    say_where(setup, explained);
    return child_pass_status(&child);
}

int cmd_record(int argc, char **argv)
{
    static struct setup setup;
    int status = flags_parse(&setup.flags, &syntax, argc, argv);

    if (status == FLAGS_GO_ON)
        status = record(&setup);
    flags_free(&setup.flags);
    return status;
}
