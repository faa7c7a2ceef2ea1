#include "report/reader/writer.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "report/util/file.h"
#include "report/util/memory.h"

/* Returns false if the thread has no memory left. */
static bool search_maps(FILE *maps, const char *ending, char **found)
{
    char *line = nullptr;
    size_t size = 0;
    bool any = false;

    while (!*found && getline(&line, &size, maps) > 0) {
        char *path = strchr(line, '/');
        size_t length = path ? strcspn(path, "\n") : 0;
        any = true;
        if (length > strlen(ending) && strstr(line, " rw-s ") &&
            memcmp(path + length - strlen(ending), ending, strlen(ending)) == 0)
            *found = memory_printf("%.*s", (int)length, path);
    }
    free(line);
    return any;
}

char *writer_profile(uint32_t pid, const char *ending)
{
    char *folder = memory_printf("/proc/%u/task", pid), *found = nullptr;
    DIR *threads = opendir(folder);
    int error = threads ? 0 : errno;
    bool searched = !threads;

    /* The first thread may have left the others to run on. */
    for (struct dirent *thread; !searched && (thread = readdir(threads));) {
        if (*thread->d_name == '.')
            continue;
        char *path = memory_printf("%s/%s/maps", folder, thread->d_name);
        FILE *maps = fopen(path, "re");
        error = maps ? 0 : errno;
        searched = maps ? search_maps(maps, ending, &found) : error != ENOENT;
        if (maps)
            fclose(maps);
        free(path);
    }
    if (threads)
        closedir(threads);
    free(folder);
    errno = error;
    return found;
}

void writer_thread_name(uint32_t pid, uint32_t tid, char name[WRITER_NAME_SIZE])
{
    char *path = memory_printf("/proc/%u/task/%u/comm", pid, tid);
    struct stat status;
    int fd = file_open_regular(path, &status);

    free(path);
    if (fd < 0)
        return;

    size_t size = file_read_start(fd, name, WRITER_NAME_SIZE);
    if (size)
        name[size - 1] = '\0'; /* a newline */
    close(fd);
}
