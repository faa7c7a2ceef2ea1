/* The pmushim tool: finds the subcommand and runs it. */
#include <err.h>
#include <stdio.h>
#include <string.h>

#include "include/version.h"
#include "report/cmd/command.h"

struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
};

static int cmd_help(int argc, char **argv);

static const struct command commands[] = {
    {"record", cmd_record, "run a command and profile it"},
    {"report", cmd_report, "show a run: counters, functions and call trees, or export it"},
    {"top", cmd_top, "watch a running program: threads, counter rates and hot functions"},
    {"annotate", cmd_annotate, "show where a function's samples fell, by line and instruction"},
    {"diff", cmd_diff, "compare two runs, or fail a build on a regression"},
    {"script", cmd_script, "list every sample with its stack, as perf script does"},
    {"sched", cmd_sched, "show how long each thread waited for a CPU, and any throttling"},
    {"pack", cmd_pack, "write a run and its names to one file, to read on another machine"},
    {"ctl", cmd_ctl, "pause or resume the measuring of a running program"},
    {"windows", cmd_windows, "list the windows of a run that was recorded with rotation"},
    {"list", cmd_list, "show the events and metrics of this machine"},
    {"doctor", cmd_doctor, "say what this machine allows, and how to get the rest"},
    {"stat", cmd_stat, "run a command and count its events"},
    {"help", cmd_help, "show this list, or the options of one command"},
};

enum { COMMANDS = sizeof commands / sizeof *commands };

static void print_usage(FILE *out)
{
    fputs("usage: pmushim COMMAND [OPTIONS]\n       pmushim --version\n\n", out);
    for (size_t i = 0; i < COMMANDS; i++)
        fprintf(out, "  %-10s%s\n", commands[i].name, commands[i].summary);
    fputs("\n`pmushim help COMMAND` lists a command's options.\n", out);
}

static int dispatch(int argc, char **argv)
{
    for (size_t i = 0; i < COMMANDS; i++)
        if (strcmp(argv[0], commands[i].name) == 0)
            return commands[i].run(argc, argv);
    warnx("unknown command \"%s\"; see `pmushim help`", argv[0]);
    return STATUS_USAGE;
}

static int cmd_help(int argc, char **argv)
{
    static char flag[] = "--help";

    if (argc > 1 && argv[1][0] != '-')
        return dispatch(2, (char *[]){argv[1], flag, nullptr});
    print_usage(stdout);
    return STATUS_OK;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return STATUS_USAGE;
    }
    if (strcmp(argv[1], "--version") == 0 || strcmp(argv[1], "-v") == 0 ||
        strcmp(argv[1], "version") == 0)
        return puts("pmushim " PMUSHIM_VERSION) < 0;
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)
        return cmd_help(argc - 1, argv + 1);
    return dispatch(argc - 1, argv + 1);
}
