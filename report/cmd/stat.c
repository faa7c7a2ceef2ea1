/* pmushim stat: counts a command under the shim, or running processes or CPUs from outside. */
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <string.h>
#include <unistd.h>

#include "report/cmd/child.h"
#include "report/cmd/command.h"
#include "report/cmd/obstacle.h"
#include "report/cmd/stat_inside.h"
#include "report/cmd/stat_outside.h"
#include "report/render/stat_sheet.h"
#include "report/util/text.h"

enum {
    FLAG_OUTPUT,
    FLAG_APPEND,
    FLAG_REPEAT,
    FLAG_CSV,
    FLAG_JSON,
    FLAG_THREADS,
    FLAG_REGIONS,
    FLAG_ALL,
    FLAG_PID,
    FLAG_DETAILED
};

#define SCOPE_SETTINGS                                                                             \
    (SETTING_BIT(SETTING_DELAY) | SETTING_BIT(SETTING_DURATION) | SETTING_BIT(SETTING_PAUSED) |    \
     SETTING_BIT(SETTING_PROGRAMS))

static const struct flag_syntax syntax = {
    .usage = "stat [OPTIONS] [--] COMMAND [ARGUMENTS]\n"
             "       pmushim stat [OPTIONS] -a | -p PID [-- COMMAND [ARGUMENTS]]",
    .settings = NAMING_SETTINGS | SETTING_BIT(SETTING_EVENTS) | SETTING_BIT(SETTING_METRICS) |
                SETTING_BIT(SETTING_INTERVAL) | SCOPE_SETTINGS,
    .letters = LETTERS_STAT,
    .takes_command = true,
    .own =
        {
            [FLAG_OUTPUT] = {"output", 'o', "FILE",
                             .help = "write to FILE (- for stdout), not to stderr"},
            [FLAG_APPEND] = {"append", .help = "add to that file"},
            [FLAG_REPEAT] = {"repeat", 'r', "N",
                             .help = "run N times, and show means with their errors"},
            [FLAG_CSV] = {"field-separator", 'x', "SEP",
                          .help = "write CSV, with SEP between the fields"},
            [FLAG_JSON] = {"json-output", 'j', .help = "write a line of JSON for each count"},
            [FLAG_THREADS] = {"per-thread", .help = "show each thread; with -a, each CPU"},
            [FLAG_REGIONS] = {"per-region", .help = "show each region that the command marks"},
            [FLAG_ALL] = {"all-cpus", 'a', .help = "count everything on every CPU"},
            [FLAG_PID] = {"pid", 'p', "PID,...",
                          .help = "count processes that are already running"},
            [FLAG_DETAILED] = {"detailed", 'd', .help = "count L1 and last-level cache misses too"},
            {"event", 0, "EVENTS", "the same as --events", true, SETTING_EVENTS},
            {"interval-print", 0, "TIME", "the same as --interval", true, SETTING_INTERVAL},
        },
};

enum { REPEATS_MAX = 1000000, WATCH_NS = 20000000, UNASKED_REGIONS = 8 };

struct job {
    struct setup *setup;
    const char *const *flag;
    bool from_outside;
    bool explained; /* why the command cannot be measured */
    bool printed;
    uint64_t repeats;
    struct child child;
    struct outside outside;
    struct stat_sheet sheet;
    struct stat_style style;
};

static const char *find_misuse(struct job *job)
{
    const char *const *flag = job->flag;
    bool has_command = *job->setup->flags.rest != nullptr;

    if (flag[FLAG_REPEAT] && (!span_integer(span_of(flag[FLAG_REPEAT]), 10, &job->repeats) ||
                              !job->repeats || job->repeats > REPEATS_MAX))
        return "-r takes a number of runs from 1 to 1000000";
    if (!has_command && (!job->from_outside || job->repeats > 1))
        return "stat needs a command, as in `pmushim stat -- ./app`";
    if (flag[FLAG_ALL] && flag[FLAG_PID])
        return "-a and -p exclude each other; give one";
    for (enum setting_id id = 0; id < SETTING_IDS && job->from_outside; id++)
        if (SCOPE_SETTINGS & SETTING_BIT(id) && job->setup->flags.setting[id])
            return "-a and -p count everything from the start; leave out --delay, --duration, "
                   "--paused and --programs";
    if (flag[FLAG_CSV] && flag[FLAG_JSON])
        return "-x and -j exclude each other; give one";
    if (flag[FLAG_CSV] && !*flag[FLAG_CSV])
        return "-x needs a separator, as in -x,";
    if (job->repeats > 1 && job->setup->flags.setting[SETTING_INTERVAL])
        return "-r and -I exclude each other; give one";
    if (flag[FLAG_REGIONS] && job->from_outside)
        return "-a and -p count from outside, where regions cannot be seen; leave out --per-region";
    if (job->repeats > 1 && flag[FLAG_THREADS])
        return "-r and --per-thread exclude each other, since each run has other threads; give one";
    return nullptr;
}

static bool counts_through_perf(const struct model *model)
{
    VEC_EACH (counter, &model->counters)
        if (count_total(model, counter).enabled)
            return true;
    return false;
}

static void pass_on_notes(const struct job *job, const struct model *model)
{
    size_t killed = model->coverage.unfinished;
    size_t running = model->coverage.running;

    if (job->sheet.elapsed.runs > 1)
        return;
    VEC_EACH (line, &model->problems)
        text_warn("%s", *line);
    for (enum region_mistake kind = 0; kind < REGION_MISTAKES; kind++) {
        char *mistake = region_mistake_text(&model->regions, kind);
        if (mistake)
            text_warn("%s", mistake);
        free(mistake);
    }
    if (killed && counts_through_perf(model))
        text_warn("%zu process%s did not finish; but for CPU time, faults and switches, the counts "
                  "are those of the last update",
                  killed, text_plural(killed, "es"));
    if (running)
        text_warn("%zu process%s outlived the command; the counts are those of the last update",
                  running, text_plural(running, "es"));
}

/* Adds a reading to the sheet: at a tick of the interval, or with 0 at the end. */
static bool take_reading(struct job *job, uint64_t tick)
{
    uint64_t now = tick ? monotonic_ns() : job->child.ended;
    struct recording recording;
    struct model model;
    bool loaded;

    if (job->from_outside) {
        outside_read(&job->outside, &recording);
        loaded = model_load(&model, &recording, &(struct filter){.counters_only = true}) == 0;
    } else {
        loaded = tick ? inside_read_live(job->setup, tick, &model)
                      : inside_read_final(job->setup, &job->child.usage, &model);
    }
    /* The shim's counts are of the tick itself, however late we come to read them. */
    if (loaded)
        stat_sheet_add(&job->sheet, &model,
                       tick && !job->from_outside
                           ? tick
                           : now - job->child.started - (job->sheet.intervals ? 0 : model.paused));
    if (loaded && !tick)
        pass_on_notes(job, &model);
    model_free(&model);
    return loaded;
}

/* Lines that perf would not print must not surprise a script. */
static size_t most_regions(const char *const *flag, bool intervals)
{
    if (flag[FLAG_REGIONS])
        return SIZE_MAX;
    return flag[FLAG_CSV] || flag[FLAG_JSON] || intervals ? 0 : UNASKED_REGIONS;
}

static void print(struct job *job, bool last)
{
    stat_sheet_print(&job->sheet, &job->style, !job->printed, last);
    job->printed = true;
}

static void wait_for_end(struct job *job)
{
    uint64_t interval = job->sheet.intervals ? job->setup->settings.interval_ns : 0;
    uint64_t start = job->child.started;
    bool watches = !job->child.pid && job->flag[FLAG_PID];

    for (uint64_t tick = interval;;) {
        uint64_t due = interval ? start + tick : NO_DEADLINE;
        uint64_t look = watches ? monotonic_ns() + WATCH_NS : NO_DEADLINE;
        if (child_wait(&job->child, due < look ? due : look))
            return;
        job->child.ended = monotonic_ns();
        if (watches && outside_ended(&job->outside))
            return;
        if (!interval || job->child.ended < due)
            continue;
        tick = (job->child.ended - start) / interval * interval;
        if (take_reading(job, tick))
            print(job, false);
        tick += interval;
    }
}

static int run_once(struct job *job)
{
    struct setup *setup = job->setup;
    int status = STATUS_OK;

    if (job->from_outside)
        status = outside_open(&job->outside, &setup->counted, job->flag[FLAG_PID]);
    else
        setup_name_run(setup, setup->flags.rest[0], false);
    if (status == STATUS_OK && !child_start(&job->child, setup->flags.rest))
        status = job->child.status;
    if (status == STATUS_OK) {
        wait_for_end(job);
        if (!take_reading(job, 0) && !job->explained)
            text_warn(
                "nothing was counted, because the shim stored no profile; see `pmushim doctor`");
    }
    if (job->from_outside) {
        outside_close(&job->outside);
        return status;
    }
    mean_add(&job->sheet.user, (double)job->child.usage.value[USAGE_USER_NS]);
    mean_add(&job->sheet.system, (double)job->child.usage.value[USAGE_SYSTEM_NS]);
    inside_forget_run(setup);
    return status;
}

/* Returns the status of the first run that failed. */
static int run_all(struct job *job)
{
    int first_failure = STATUS_OK;

    for (uint64_t i = 0; i < job->repeats && !job->child.interrupted && !job->child.signal; i++) {
        int status = run_once(job);
        if (status != STATUS_OK)
            return status;
        first_failure = first_failure ? first_failure : job->child.status;
    }
    if (job->sheet.elapsed.runs)
        print(job, true);
    return first_failure;
}

static char *make_title(const struct job *job)
{
    if (job->from_outside)
        return job->flag[FLAG_PID] ? memory_printf("process id %s", job->flag[FLAG_PID])
                                   : memory_printf("system wide");
    char *title = memory_text(job->setup->flags.rest[0]);
    for (char **word = job->setup->flags.rest + 1; *word && strlen(title) < PATH_MAX; word++) {
        char *longer = memory_printf("%s %s", title, *word);
        free(title);
        title = longer;
    }
    return title;
}

/* stderr gets a stream of its own, so that each table is written at once. */
static FILE *open_output(const struct job *job)
{
    const char *path = job->flag[FLAG_OUTPUT];
    FILE *out = path && strcmp(path, "-") != 0
                    ? fopen(path, job->flag[FLAG_APPEND] ? "ae" : "we")
                    : fdopen(fcntl(path ? STDOUT_FILENO : STDERR_FILENO, F_DUPFD_CLOEXEC, 3), "w");

    if (!out)
        text_warn("cannot write to %s: %s; name another file", path ? path : "stderr",
                  strerror(errno));
    return out;
}

static int count_to_output(struct job *job)
{
    const char *separator = job->flag[FLAG_CSV];
    const struct settings *settings = &job->setup->settings;
    FILE *out = open_output(job);

    if (!out)
        return STATUS_FAILED;
    char *title = make_title(job);
    job->style = (struct stat_style){out,
                                     title,
                                     separator && !strcmp(separator, "\\t") ? "\t" : separator,
                                     job->flag[FLAG_JSON] != nullptr,
                                     settings->formulas,
                                     settings->metrics};
    if (!separator && !job->style.json)
        setlocale(LC_NUMERIC, "");
    int status = run_all(job);
    if (ferror(out) | fclose(out)) {
        text_warn("cannot write the counts; check the disk, or name another file");
        status = status ? status : STATUS_FAILED;
    }
    stat_sheet_free(&job->sheet);
    free(title);
    return status;
}

static int stat_main(struct setup *setup)
{
    const char *const *flag = setup->flags.own;
    const char *command = *setup->flags.rest;
    struct job job = {setup, flag, flag[FLAG_ALL] || flag[FLAG_PID], .repeats = 1};
    const char *misuse = find_misuse(&job);

    if (misuse) {
        text_warn("%s", misuse);
        return STATUS_USAGE;
    }
    flags_set(&setup->flags, SETTING_SAMPLE, "none");
    flags_set(&setup->flags, SETTING_ROTATE, "0");
    if (flag[FLAG_DETAILED])
        flags_set(&setup->flags, SETTING_METRICS, "l1d-miss-rate,llc-miss-rate");
    if (!setup_load(setup, command ? command : "") || !setup_events(setup))
        return STATUS_USAGE;
    job.sheet.per_thread = flag[FLAG_THREADS] != nullptr;
    job.sheet.intervals = setup->settings.interval_ns && job.repeats == 1;
    job.sheet.most_regions = most_regions(flag, job.sheet.intervals);
    if (!job.from_outside && !inside_open(setup))
        return STATUS_FAILED;
    job.explained = !job.from_outside && obstacle_report(command);
    int status = count_to_output(&job);
    if (!job.from_outside)
        inside_close(setup);
    return job.child.signal ? child_pass_status(&job.child) : status;
}

int cmd_stat(int argc, char **argv)
{
    return setup_run(&syntax, argc, argv, stat_main);
}
