#include "runtime/sigsafe/jit/jit.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>

#include "runtime/sigsafe/jit/code_file.h"
#include "runtime/sigsafe/jit/code_index.h"
#include "runtime/sigsafe/jit/code_record.h"
#include "runtime/sigsafe/jit/hotspot.h"
#include "runtime/sigsafe/jit/python.h"
#include "runtime/sigsafe/jit/v8.h"
#include "runtime/sigsafe/kernel/apart.h"
#include "runtime/sigsafe/kernel/clock.h"
#include "runtime/sigsafe/kernel/descriptor.h"
#include "runtime/sigsafe/kernel/lock.h"
#include "runtime/sigsafe/store/preamble.h"
#include "runtime/sigsafe/store/store.h"
#include "runtime/sigsafe/text.h"

THREAD_LOCAL bool jit_was_met;
atomic_bool jit_has_file;

static struct lock lock; /* over all that follows */
static atomic_bool is_on, is_busy, is_met;
static struct code_file map, dump;
static char map_path[32];
static uint64_t visits, next_search;
static struct format_code_parent parent;

/* A runtime maps its jitdump file, so that a profiler can find it. */
static void take_mapping(char *line)
{
    char wanted[32];
    struct text text = text_begin(wanted, sizeof wanted);
    text_add(&text, "/jit-");
    text_add_number(&text, store_header->pid, 10);
    text_add(&text, ".dump");
    const char *name = strrchr(line, '/');
    if (name && strncmp(name, wanted, sizeof wanted) == 0) {
        static char path[PATH_MAX];
        text = text_begin(path, sizeof path);
        text_add(&text, strchr(line, '/'));
        dump.path = path;
    }
}

static void find_jitdump(void *)
{
    static char lines[2 * PATH_MAX];
    int fd = descriptor_open(
        SYS_REQUEST(SYS_openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC));
    if (fd < 0)
        return;
    size_t kept = 0;
    for (long got; (got = sys_call(SYS_read, fd, lines + kept, sizeof lines - kept)) > 0;) {
        char *line = lines, *end = lines + kept + got;
        for (char *newline; (newline = memchr(line, '\n', (size_t)(end - line)));
             line = newline + 1) {
            *newline = '\0';
            take_mapping(line);
        }
        kept = (size_t)(end - line);
        memmove(lines, line, kept);
    }
    descriptor_close(fd);
}

static void search_if_due(bool is_last)
{
    enum { FACTOR = 16 };
    if (dump.path || (!is_last && ++visits < next_search))
        return;
    next_search = visits * FACTOR;
    apart_run(find_jitdump, nullptr);
}

static void forget_parents_files(void)
{
    map = dump = (struct code_file){};
    lock = (struct lock){};
    is_busy = is_met = false;
    visits = next_search = 0;
    parent.time = code_record_began;
    preamble_add(RECORD_CODE_PARENT, &(struct piece){&parent, sizeof parent}, 1);
}

void jit_begin(bool will_rotate)
{
    code_index_is_enabled = will_rotate;
    code_record_began = store_header->start_monotonic;
    code_record_first_user = sys_call(SYS_geteuid);
    if (atomic_exchange(&is_on, true))
        forget_parents_files();
    parent.image = store_header->image;
    map.path = map_path;
    map.read = perf_map_read;
    dump.read = jitdump_read;
    struct text text = text_begin(map_path, sizeof map_path);
    text_add(&text, "/tmp/perf-");
    text_add_number(&text, store_header->pid, 10);
    text_add(&text, ".map");
    code_file_pass_over_present(&map);
}

bool jit_has_jitdump(void)
{
    return dump.path;
}

struct naming {
    uintptr_t frame;
    bool is_found;
    char name[CODE_NAME_MAX + 1];
};

static void find_name(struct peek *peek, void *argument)
{
    struct naming *naming = argument;
    struct text text = text_begin(naming->name, sizeof naming->name);
    naming->is_found =
        v8_write_name(peek, naming->frame, &text) || python_write_name(peek, naming->frame, &text);
}

[[gnu::noinline]] static void name_function(struct stream *stream, uintptr_t frame)
{
    struct naming naming = {.frame = frame};
    peek_run(0, find_name, &naming);
    if (naming.is_found)
        code_record(stream, &(struct format_code){clock_monotonic(), frame, 1, 0}, naming.name,
                    strlen(naming.name));
    else
        code_record_forget(frame);
}

void jit_name_frame(struct stream *stream, uintptr_t frame)
{
    if (frame & FORMAT_CODE_KEY) {
        if (code_record_is_new(frame))
            name_function(stream, frame);
    } else if (is_on && !hotspot_record(stream, frame)) {
        jit_was_met = true;
        if (code_index_is_enabled && lock_take(&lock)) {
            code_file_recall(stream, frame);
            lock_give(&lock);
        }
    }
}

void jit_follow(struct stream *stream, uint64_t time)
{
    jit_was_met = false;
    /* A sample does not wait for another thread's reading. */
    if (!is_on || atomic_exchange(&is_busy, true))
        return;
    if (lock_take(&lock)) {
        is_met = true;
        search_if_due(false);
        code_file_follow(&map, stream, store_header->start_monotonic + time);
        code_file_follow(&dump, stream, store_header->start_monotonic + time);
        jit_has_file = dump.path || map.unread_count || map.last_read;
        lock_give(&lock);
    }
    is_busy = false;
}

void jit_flush(struct stream *stream, bool is_last)
{
    if (!is_on || (is_last && !is_met) || !lock_take(&lock))
        return;
    uint64_t now = clock_monotonic();
    if (is_last)
        search_if_due(true);
    code_file_flush(&map, stream, now, is_last);
    code_file_flush(&dump, stream, now, is_last);
    lock_give(&lock);
}
