#include "report/render/source.h"

#include <string.h>
#include <unistd.h>

#include "report/util/file.h"

enum { LARGEST_SOURCE = 256 << 20 };

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static void split_lines(struct source_file *file)
{
    char *rest = file->text;

    if (strncmp(rest, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        rest += strlen(BYTE_ORDER_MARK);
    for (char *line; (line = strsep(&rest, "\n"));) {
        line[strcspn(line, "\r")] = '\0';
        for (char *tab = line; (tab = strchr(tab, '\t'));)
            *tab = ' ';
        VEC_PUSH(&file->lines, line + strspn(line, " "));
    }
}

static void try_path(struct source_file *file, const char *folder, const char *path)
{
    if (file->text || !folder)
        return;

    char *whole = memory_printf("%s%s%s", folder, *folder ? "/" : "", path);
    struct stat status;
    int fd = file_open_regular(whole, &status);

    free(whole);
    if (fd < 0)
        return;
    if (status.st_size <= LARGEST_SOURCE) {
        file->text = memory_zeroed((size_t)status.st_size + 1, 1);
        file->changed = status.st_mtime;
        file_read_start(fd, file->text, (size_t)status.st_size);
        split_lines(file);
    }
    close(fd);
}

const struct source_file *sources_file(struct sources *sources, const char *path)
{
    uint32_t number = pool_number(&sources->paths, path, strlen(path));
    struct source_file file = {};

    if (number == sources->files.count) {
        for (const char *tail = path; tail && *tail; tail = strchr(tail + 1, '/'))
            try_path(&file, sources->folder, tail);
        try_path(&file, sources->symfs, path);
        try_path(&file, "", path);
        VEC_PUSH(&sources->files, file);
    }
    return &sources->files.at[number];
}

void sources_free(struct sources *sources)
{
    VEC_EACH (file, &sources->files) {
        free(file->text);
        free(file->lines.at);
    }
    free(sources->files.at);
    pool_free(&sources->paths);
}
