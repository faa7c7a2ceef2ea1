#include "runtime/sigsafe/store/module_record.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "runtime/sigsafe/kernel/memory.h"
#include "runtime/sigsafe/kernel/sys.h"
#include "runtime/sigsafe/store/store.h"
#include "runtime/sigsafe/text.h"
#include "runtime/sigsafe/unwind/unloading.h"

static const char *program = "", *launch_folder = "";
static bool is_exe;

void module_record_init(const char *executable, bool is_from_proc, const char *first_folder)
{
    is_exe = is_from_proc;
    program = executable;
    launch_folder = first_folder;
}

/* The kernel's name for the file that is mapped. */
static bool read_mapped_path(const struct module *module, char *path, size_t size)
{
    struct range first = module_segment_at(module, module->range.start, 1, PF_R);
    char link[64];
    struct text text = text_begin(link, sizeof link);
    text_add(&text, "/proc/self/map_files/");
    text_add_number(&text, align_down(first.start, memory_page_size), 16);
    text_add(&text, "-");
    text_add_number(&text, align_up(first.end, memory_page_size), 16);
    long length = sys_call(SYS_readlinkat, AT_FDCWD, link, path, size - 1);
    path[MAX(length, 0)] = '\0';
    return length > 0;
}

/* The loader keeps a relative name as it was given, and the host may have moved since. */
static const char *resolve(const struct module *module, char *path, size_t size)
{
    if (!read_mapped_path(module, path, size)) {
        struct text text = text_begin(path, size);
        text_add_path(&text, launch_folder, module->name);
    }
    return path;
}

static const char *path_of(const struct module *module, char *buffer, size_t size)
{
    if (module->flags & MODULE_MAIN)
        return program;
    if (module->flags & MODULE_VDSO)
        return "[vdso]";
    bool lasting = module->name[0] == '/' && strncmp(module->name, "/proc/", strlen("/proc/")) != 0;
    return lasting ? module->name : resolve(module, buffer, size);
}

static struct range build_id_of(const struct module *module)
{
    struct range id = module_note(module, "GNU", NT_GNU_BUILD_ID);
    return id.end - id.start <= sizeof(struct format_module){}.build_id ? id : (struct range){};
}

static bool is_deleted(const char *mapped_path)
{
    const char *last_word = strrchr(mapped_path, ' ');
    return last_word && strcmp(last_word, " (deleted)") == 0;
}

static bool look_at(const char *path, struct stat *status)
{
    return sys_call(SYS_newfstatat, AT_FDCWD, path, status, 0) == 0;
}

/* A file with no build ID is known by its size and time. They are taken once, and from the file
 * that is mapped, as its usual path may by now lead to a newer build. Zeros match no file. */
[[gnu::noinline]] static void stamp(struct module *module)
{
    if (module->is_stamped || build_id_of(module).start)
        return;
    char path[PATH_MAX];
    struct stat status = {};
    bool is_found = module->flags & MODULE_MAIN && is_exe
                        ? look_at("/proc/self/exe", &status)
                        : read_mapped_path(module, path, sizeof path) &&
                              (is_deleted(path) || look_at(path, &status));
    if (!is_found)
        look_at(path_of(module, path, sizeof path), &status);
    module->file_size = (uint64_t)status.st_size;
    module->file_mtime =
        (uint64_t)status.st_mtim.tv_sec * NS_PER_SECOND + (uint64_t)status.st_mtim.tv_nsec;
    module->is_stamped = true;
}

void module_record_stamp_all(void *)
{
    if (!unloading_hold_off())
        return;
    module_visit_all(stamp);
    unloading_release();
}

[[gnu::noinline]] static bool write_record(const struct module *module, struct stream *stream)
{
    char buffer[PATH_MAX];
    const char *path = path_of(module, buffer, sizeof buffer);
    struct format_module record = {.id = module->id, .flags = module->flags, .bias = module->bias};
    struct range id = build_id_of(module);
    if (id.start) {
        record.build_id_size = (uint16_t)(id.end - id.start);
        memcpy(record.build_id, as_pointer(id.start), record.build_id_size);
    } else {
        record.file_size = module->file_size;
        record.file_mtime = module->file_mtime;
    }
    struct piece pieces[] = {{&record, sizeof record}, piece_of_string(path)};
    return stream_add_record(stream, RECORD_MODULE, pieces, COUNT_OF(pieces));
}

bool module_record(struct module *module, struct stream *stream)
{
    if (module->recorded_in == store_epoch())
        return true;
    stamp(module);
    if (!write_record(module, stream))
        return false;
    module->recorded_in = store_epoch();
    return true;
}
