#include "report/cmd/setup.h"

#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "config/assign.h"
#include "config/load.h"
#include "config/run_name.h"
#include "report/cmd/command.h"
#include "report/cmd/own_job.h"
#include "report/util/text.h"

#define SHIM_NAME "libpmushim.so"

#if defined(__aarch64__)
#define MULTIARCH "aarch64-linux-gnu"
#else
#define MULTIARCH "x86_64-linux-gnu"
#endif

int setup_run(const struct flag_syntax *syntax, int argc, char **argv,
              int (*run)(struct setup *setup))
{
    struct setup *setup = memory_zeroed(1, sizeof *setup);
    int status = flags_parse(&setup->flags, syntax, argc, argv);

    if (status == FLAGS_GO_ON)
        status = run(setup);
    flags_free(&setup->flags);
    event_files_free(&setup->files);
    free(setup);
    return status;
}

bool setup_load(struct setup *setup, const char *program)
{
    struct settings *settings = &setup->settings;
    struct stat status;

    /* Inside a profiled process, the run's name was inherited and is not the user's choice. */
    if (getenv(SETTINGS_STATE_VARIABLE)) {
        unsetenv(SETTINGS_STATE_VARIABLE);
        unsetenv(setting_table[SETTING_RUN].variable);
    }
    if (settings_load_flags(settings, environ, (const char *const *)setup->flags.setting, program,
                            &problems_to_stderr))
        return false;
    if (stat(settings->config, &status) == 0 && S_ISFIFO(status.st_mode)) {
        text_warn("%s is a pipe, but each process reads the settings again; save them in a file",
                  settings->config);
        return false;
    }
    return !settings->event_files[0] || (event_files_load(&setup->files, settings) &&
                                         event_files_define(&setup->files, settings));
}

bool setup_events(struct setup *setup)
{
    int mistakes = event_list_counted(&setup->counted, &setup->settings, &problems_to_stderr);

    return mistakes + event_list_sampled(&setup->sampled, &setup->settings, &problems_to_stderr) ==
           0;
}

bool shim_find(char path[PATH_MAX])
{
    static const char *const places[] = {".", "../lib", ("../lib/" MULTIARCH), "../lib64"};
    char tool[PATH_MAX];
    char candidate[PATH_MAX + 64];

    if (!realpath("/proc/self/exe", tool) && !realpath(program_invocation_name, tool))
        return false;
    *strrchr(tool, '/') = '\0';
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        snprintf(candidate, sizeof candidate, "%s/%s/" SHIM_NAME, tool, places[i]);
        if (realpath(candidate, path))
            return true;
    }
    return false;
}

static void export_joined(const char *variable, const char *first, char separator, const char *rest)
{
    char *value = memory_printf("%s%.*s%s", first, *first && *rest, &separator, rest);

    if (setenv(variable, value, 1) != 0)
        err(STATUS_FAILED, "cannot set %s", variable);
    free(value);
}

static void export_first(const char *variable, const char *entry)
{
    const char *old = getenv(variable);

    export_joined(variable, entry, ':', old ? old : "");
}

/* Two copies of the shim in one process would fight over its signals. */
static void unload_other_shims(void)
{
    const char *old = getenv("LD_PRELOAD");
    char *all = memory_text(old ? old : "");
    char *rest = all;

    unsetenv("LD_PRELOAD");
    for (const char *entry; (entry = strsep(&rest, ": "));) {
        const char *kept = getenv("LD_PRELOAD");
        if (*entry && strcmp(basename(entry), SHIM_NAME) != 0)
            export_joined("LD_PRELOAD", kept ? kept : "", ':', entry);
    }
    free(all);
}

static bool export_shim(void)
{
    char path[PATH_MAX];

    if (!shim_find(path)) {
        text_warn("cannot find " SHIM_NAME
                  " beside pmushim or in ../lib; build or install them together");
        return false;
    }
    if (strchr(path, ':')) {
        text_warn("the loader cannot preload %s, whose path has a colon; move it", path);
        return false;
    }
    unload_other_shims();
    /* LD_PRELOAD splits at spaces, and LD_LIBRARY_PATH does not. */
    char *slash = strchr(path, ' ') ? strrchr(path, '/') : nullptr;
    export_first("LD_PRELOAD", slash ? slash + 1 : path);
    if (slash) {
        *slash = '\0';
        export_first("LD_LIBRARY_PATH", path);
    }
    return true;
}

/* A path is made absolute, because the command may change its directory. */
static void export_setting(const struct settings *settings, enum setting_id id)
{
    char scratch[32];
    char folder[PATH_MAX];
    const char *value = setting_text(settings, id, scratch);
    bool relative = setting_table[id].type == TYPE_PATH && *value && *value != '/';

    export_joined(setting_table[id].variable,
                  relative && getcwd(folder, sizeof folder) ? folder : "", '/', value);
}

bool setup_export(const struct setup *setup)
{
    const struct settings *settings = &setup->settings;

    /* What came from the INI file stays there, since other programs may match other sections. */
    for (enum setting_id id = 0; id < SETTING_IDS; id++) {
        if (settings->origin[id] >= 0 && id != SETTING_OUTPUT)
            continue;
        export_setting(settings, id);
        enum setting_id rival = setting_rival(id);
        if (rival != SETTING_IDS && settings->origin[rival] == ORIGIN_DEFAULT)
            unsetenv(setting_table[rival].variable);
    }
    export_joined(setting_table[SETTING_QUIET].variable, "1", 0, "");
    return export_shim();
}

void setup_name_run(struct setup *setup, const char *command, bool keep)
{
    struct settings *settings = &setup->settings;
    struct timespec now;
    uint32_t random;

    clock_gettime(CLOCK_REALTIME, &now);
    if (getrandom(&random, sizeof random, GRND_NONBLOCK) != sizeof random)
        random = (uint32_t)now.tv_nsec ^ (uint32_t)getpid() << 10;
    if (keep && !settings->run[0] && own_job()->names_run)
        memcpy(settings->run, own_job()->job, sizeof own_job()->job);
    if (!keep || !settings->run[0])
        run_name_make(settings->run, sizeof settings->run,
                      (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec, command, random);
    export_setting(settings, SETTING_RUN);
}

void setup_find_fallbacks(const struct setup *setup, struct path_list *found)
{
    struct path_list folders = {};

    folder_list_fallbacks(&folders, true);
    VEC_EACH (folder, &folders) {
        char *run = memory_printf("%s/%s", *folder, setup->settings.run);
        if (access(run, F_OK) == 0)
            VEC_PUSH(found, run);
        else
            free(run);
    }
    path_list_free(&folders);
}
