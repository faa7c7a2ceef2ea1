/* pmushim windows: lists the windows of a run that was recorded with rotation. */
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "report/cmd/command.h"
#include "report/cmd/input.h"
#include "report/render/figure.h"
#include "report/util/text.h"

struct row {
    uint64_t start, cpu_ns, bytes;
    size_t files;
    bool running;
};

static void add_window(struct row *row, const char *folder)
{
    struct path_list files = {};
    struct format_header header;

    window_list_profiles(&files, folder, nullptr, nullptr, SIZE_MAX);
    VEC_EACH (file, &files) {
        if (!profile_peek(*file, &header))
            continue;
        row->files++;
        row->cpu_ns += header.usage.value[USAGE_CPU_NS];
        row->bytes += header.used;
        row->running = row->running || profile_is_running(*file, &header);
    }
    path_list_free(&files);
}

static void print_row(const struct row *row)
{
    char date[32] = "";
    time_t start = (time_t)row->start;
    struct tm parts;

    if (localtime_r(&start, &parts))
        strftime(date, sizeof date, "%F %T", &parts);
    printf("%-10" PRIu64 "  %-19s  %9zu  %12s  %13s%s\n", row->start, date, row->files,
           figure_time(row->cpu_ns).text, figure_number(row->bytes).text,
           row->running ? "  open" : "");
}

static int list_windows(const struct recording *recording)
{
    struct path_list windows = {};
    struct row row = {};

    VEC_EACH (folder, &recording->folders)
        window_list(&windows, *folder);
    if (!windows.count) {
        text_warn(NO_WINDOWS);
        return STATUS_FAILED;
    }
    window_sort(&windows);
    printf("%-10s  %-19s  %9s  %12s  %13s\n", "Window", "Start", "Processes", "CPU time", "Bytes");
    for (size_t i = 0; i < windows.count; i++) {
        row.start = window_start(windows.at[i]);
        add_window(&row, windows.at[i]);
        if (i + 1 == windows.count || window_start(windows.at[i + 1]) != row.start) {
            print_row(&row);
            row = (struct row){};
        }
    }
    path_list_free(&windows);
    return STATUS_OK;
}

int cmd_windows(int argc, char **argv)
{
    struct input input = {};
    int status = input_run_flags(&input, "windows [OPTIONS] [DIR]", argc, argv);

    if (status != INPUT_GO_ON)
        return status;
    return input_with_folders(&input, argc - optind, argv + optind, list_windows);
}
