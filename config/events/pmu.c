#include "config/events/pmu.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "config/files.h"

int sysfs_open(const char *sysfs, const char *path)
{
    if (!strcmp(sysfs, "/sys") && !strcmp(path, SYSFS_PMUS))
        return folder_open(AT_FDCWD, "/sys/" SYSFS_PMUS); /* every process asks for this one */
    int root = folder_open(AT_FDCWD, sysfs);
    int folder = root < 0 ? root : folder_open(root, path);

    folder_close(root);
    return folder;
}

/* By name, since looking for each PMU's "cpus" file would slow every process's start. */
bool pmu_is_core(const char *name)
{
    struct span rest = span_of(name);

    return span_among(rest, "cpu|cpum_cf") || span_take(&rest, "cpu_") ||
           span_take(&rest, "armv") || span_take(&rest, "apple_");
}

bool pmu_entry_is_event(const char *entry)
{
    const char *dot = strrchr(entry, '.');

    return !dot || !span_among(span_of(dot + 1), "scale|unit|per-pkg|snapshot");
}

int tracefs_open(const char *sysfs)
{
    int folder = sysfs_open(sysfs, "kernel/tracing/events");

    return folder == -ENOENT ? sysfs_open(sysfs, "kernel/debug/tracing/events") : folder;
}

static void read_types(struct core_pmus *cores, int devices)
{
    for (size_t i = 0; i < cores->count; i++) {
        int folder = folder_open(devices, cores->pmu[i].name);
        uint64_t type = 0;
        file_integer(folder, "type", &type);
        folder_close(folder);
        cores->pmu[i].type = (uint32_t)type;
        for (size_t j = i; j > 0 && cores->pmu[j].type < cores->pmu[j - 1].type; j--) {
            struct core_pmu lower = cores->pmu[j];
            cores->pmu[j] = cores->pmu[j - 1];
            cores->pmu[j - 1] = lower;
        }
    }
}

void core_pmus_find(struct core_pmus *cores, const char *sysfs)
{
    struct folder_walk walk = {.folder = sysfs_open(sysfs, SYSFS_PMUS)};

    *cores = (struct core_pmus){};
    for (const char *name; (name = folder_next(&walk));) {
        cores->known = true;
        if (pmu_is_core(name) && cores->count < EVENT_CORES_MAX &&
            span_copy(cores->pmu[cores->count].name, EVENT_WORD_MAX, span_of(name)))
            cores->count++;
    }
    if (cores->count > 1)
        read_types(cores, walk.folder);
    folder_close(walk.folder);
}
