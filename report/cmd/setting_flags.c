#include "report/cmd/setting_flags.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "config/suggest.h"
#include "report/cmd/command.h"
#include "report/util/memory.h"
#include "report/util/text.h"

enum { ROWS_MAX = SETTING_IDS + OWN_FLAGS_MAX + 1, FIRST_ROW = 256, HELP_COLUMN = 30 };

/* One command's flags: its own, then its settings', then --help. */
struct rows {
    size_t count;
    struct own_flag row[ROWS_MAX];
};

static void print_problem(void *, const char *line)
{
    text_warn("%s", line);
}

const struct problem_sink problems_to_stderr = {print_problem, nullptr};

static void rows_make(struct rows *rows, const struct flag_syntax *syntax)
{
    rows->count = 0;
    for (const struct own_flag *own = syntax->own; own->help; own++)
        rows->row[rows->count++] = *own;
    for (enum setting_id id = 0; id < SETTING_IDS; id++) {
        const struct setting *setting = &setting_table[id];
        const char letters[] = {0, setting->record_letter, setting->stat_letter};
        if (syntax->settings & SETTING_BIT(id))
            rows->row[rows->count++] = (struct own_flag){
                setting->key, letters[syntax->letters], setting->argument, setting->help, true, id};
    }
    rows->row[rows->count++] = (struct own_flag){"help", 'h', .help = "show this help"};
}

static void print_row(const struct own_flag *row)
{
    const struct setting *setting = &setting_table[row->setting];
    int width =
        row->letter ? printf("  -%c%s", row->letter, row->name ? ", " : "") : printf("      ");

    if (row->name)
        width += printf("--%s", row->name);
    if (row->argument)
        width += printf(" %s", row->argument);
    if (width >= HELP_COLUMN - 1)
        width = printf("\n") - 1;
    printf("%*s%s", HELP_COLUMN - width, "", row->help);
    if (row->help == setting->help && setting->initial && setting->argument)
        printf(" (default %s)", setting->initial);
    putchar('\n');
}

static int print_help(const struct flag_syntax *syntax, const struct rows *rows)
{
    printf("usage: pmushim %s\n\n", syntax->usage);
    for (size_t i = 0; i < rows->count; i++)
        print_row(&rows->row[i]);
    puts("\nA setting such as --event-files is also the variable PMUSHIM_EVENT_FILES, and the key\n"
         "event-files in an INI file. Flags override variables, which override the file.");
    return STATUS_OK;
}

static int refuse_flag(const struct rows *rows, char **argv, bool lacks_value)
{
    char letter[] = {'-', (char)optopt, '\0'};
    bool is_letter = optopt > 0 && optopt < FIRST_ROW;
    const char *typed = is_letter ? letter : argv[optind - 1];
    struct span name = span_after(span_of(typed), 2);
    struct suggestion suggestion = {.typed = span_cut(&name, "=")};

    for (size_t i = 0; i < rows->count && !optopt; i++)
        if (rows->row[i].name)
            suggestion_offer(&suggestion, span_of(rows->row[i].name));
    problem_report(&problems_to_stderr, "%s %s%s; see `pmushim %s --help`", typed,
                   lacks_value           ? "needs a value"
                   : optopt >= FIRST_ROW ? "takes no value"
                                         : "is not an option",
                   suggestion.phrase, argv[0]);
    return STATUS_USAGE;
}

void flags_set(struct flags *flags, enum setting_id id, const char *value)
{
    enum setting_type type = setting_table[id].type;
    char *old = flags->setting[id];
    bool joins = old && (type == TYPE_LIST || type == TYPE_DEFINITIONS);

    flags->setting[id] = joins ? memory_printf("%s%c%s", old, type == TYPE_LIST ? ',' : ';', value)
                               : memory_text(value);
    free(old);
}

static void options_make(const struct rows *rows, struct option *options, char *letters)
{
    for (size_t i = 0; i < rows->count; i++) {
        const struct own_flag *row = &rows->row[i];
        if (row->name)
            *options++ =
                (struct option){row->name, row->argument != nullptr, nullptr, FIRST_ROW + (int)i};
        if (row->letter)
            *letters++ = row->letter;
        if (row->letter && row->argument)
            *letters++ = ':';
    }
}

static size_t row_of(const struct rows *rows, int code)
{
    for (size_t i = 0; i < rows->count; i++)
        if (code == rows->row[i].letter || code == FIRST_ROW + (int)i)
            return i;
    return rows->count;
}

int flags_parse(struct flags *flags, const struct flag_syntax *syntax, int argc, char **argv)
{
    struct rows rows;
    struct option options[ROWS_MAX + 1] = {};
    char letters[2 * ROWS_MAX + 3] = "+:";

    *flags = (struct flags){};
    rows_make(&rows, syntax);
    options_make(&rows, options, letters + 2);
    optind = 0;
    for (int code; (code = getopt_long(argc, argv, letters + !syntax->takes_command, options,
                                       nullptr)) != -1;) {
        size_t index = row_of(&rows, code);
        if (index == rows.count)
            return refuse_flag(&rows, argv, code == ':');
        if (index == rows.count - 1)
            return print_help(syntax, &rows);
        const struct own_flag *row = &rows.row[index];
        if (row->is_synonym && row->argument && !span_trim(span_of(optarg)).size) {
            text_warn("--%s is empty; give a value, or leave the option out", row->name);
            return STATUS_USAGE;
        }
        if (row->is_synonym && row->setting == SETTING_DELAY && strcmp(optarg, "-1") == 0)
            flags_set(flags, SETTING_PAUSED, "yes"); /* as in perf */
        else if (row->is_synonym)
            flags_set(flags, row->setting, row->argument ? optarg : "yes");
        else
            flags->own[index] = row->argument ? optarg : "";
    }
    flags->rest = argv + optind;
    return FLAGS_GO_ON;
}

void flags_free(struct flags *flags)
{
    for (enum setting_id id = 0; id < SETTING_IDS; id++)
        free(flags->setting[id]);
}
