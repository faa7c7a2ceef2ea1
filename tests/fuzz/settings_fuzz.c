/* Any bytes as an INI file, and as the value of each variable: what is stored must be valid. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "config/ini_file.h"
#include "config/load.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_line(void *, const char *line)
{
    if (strchr(line, '\n') || !strstr(line, ": "))
        abort();
}

static void check_note(void *, const char *key, const char *value)
{
    if (!*key || !strchr(value, '='))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct problem_sink sink = {check_line, nullptr};
    static struct settings settings;
    struct loader loader = {&settings, &sink, .home = "/home"};
    /* Never the first setting, which would open a file. */
    const struct setting *setting = &setting_table[1 + size % (SETTING_IDS - 1)];
    char *variable;

    if (asprintf(&variable, "%s=%.*s", setting->variable, (int)size,
                 size ? (const char *)data : "") < 0)
        return 0;
    memset(&settings, 0, sizeof settings);
    settings_load(&settings, (char *[]){variable, nullptr}, "app", &sink);
    ini_text_load(&loader, (struct span){(const char *)data, size}, "/bin/app");
    settings_describe(&settings, check_note, nullptr);
    if (!settings.frequency || !settings.max_stack || settings.max_stack > SETTINGS_MAX_STACK ||
        !settings.output[0] || strchr(settings.run, '/') ||
        (settings.all_user && settings.all_kernel))
        abort();
    free(variable);
    return 0;
}
