#include "runtime/generated.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "config/span.h"
#include "runtime/description.h"
#include "runtime/environment.h"
#include "runtime/host.h"
#include "runtime/hotspot_find.h"
#include "runtime/python.h"
#include "runtime/sigsafe/jit/jit.h"
#include "runtime/sigsafe/kernel/descriptor.h"
#include "runtime/sigsafe/sample/census.h"
#include "runtime/sigsafe/store/preamble.h"
#include "runtime/sigsafe/store/store.h"
#include "runtime/sigsafe/text.h"
#include "runtime/symbol.h"

/* NOLINTNEXTLINE(readability-redundant-declaration): musl has none */
int fcloseall(void) __attribute__((weak));

IF_PRESENT int node_start(int count, char **words) __asm__("_ZN4node5StartEiPPc");
IF_PRESENT void v8_set_flags(const char *flags) __asm__("_ZN2v82V818SetFlagsFromStringEPKc");
IF_PRESENT const char *v8_version(void) __asm__("_ZN2v82V810GetVersionEv");

int __cxa_atexit(void (*function)(void *), void *argument, void *library);

enum { OLDEST_V8 = 7 /* node 12's */ };

static int choice = JIT_OFF; /* enum jit_choice */
static bool made_map;

/* Whether an argument is one of these, or sets it, or the variable mentions one. */
static bool is_given(const char *variable, const char *const *flags)
{
    const char *value = environment_value(environment_of_host(), variable);
    for (; *flags; flags++) {
        if (value && strstr(value, *flags))
            return true;
        size_t length = strlen(*flags);
        for (char **word = host_first_arguments(); *word; word++)
            if (strncmp(*word, *flags, length) == 0 && strchr("=", (*word)[length]))
                return true;
    }
    return false;
}

static void store_map_name(void)
{
    struct piece pieces[] = {piece_of_string(INFO_OUR_MAP), piece_of_string(jit_perf_map_path())};
    preamble_add(RECORD_INFO, pieces, COUNT_OF(pieces));
    made_map = true;
}

/* node dies if it cannot make its map, and would write through a link that someone has planted. */
static long make_map(void)
{
    sys_call(SYS_unlinkat, AT_FDCWD, jit_perf_map_path(), 0);
    int fd = descriptor_open(SYS_REQUEST(SYS_openat, AT_FDCWD, jit_perf_map_path(),
                                         O_RDWR | O_CREAT | O_EXCL | O_NOFOLLOW | O_CLOEXEC, 0600));
    if (fd < 0)
        return fd;
    sys_call(SYS_fchmod, fd, 0600); /* whatever the umask */
    descriptor_close(fd);
    return 0;
}

static bool has_child_map(void)
{
    signal_set mask = signals_block();
    long error = make_map();
    signals_restore(mask);
    return !error;
}

static bool has_map(void)
{
    char line[256];
    signal_set mask = signals_block();
    long error = make_map();
    if (error) {
        struct text text = text_begin(line, sizeof line);
        text_add(&text, "generated code has no names, as ");
        text_add(&text, jit_perf_map_path());
        text_add(&text, error == -EEXIST ? " is another user's; remove it"
                                         : " cannot be made; give the program a writable /tmp");
        description_store_problem(line);
    } else {
        store_map_name();
    }
    signals_restore(mask);
    return !error;
}

/* What follows the script's name is the script's. */
static bool asks_for_v8_log(void)
{
    for (char **word = host_first_arguments(); *word++ && *word;) {
        if (strncmp(*word, "--log", 5) == 0 || strncmp(*word, "--prof", 6) == 0)
            return true;
        bool is_value =
            span_among(span_of(word[-1]), "-r|--require|--import|--loader|-e|--eval|-p");
        if (strcmp(*word, "--") == 0 || (**word != '-' && !is_value))
            break;
    }
    return false;
}

/* NODE_OPTIONS would not do: scripts replace it, and it may not hold the flags that keep V8 from
 * leaving a log in the working folder. */
static void enable_node(void)
{
    static const char *const rivals[] = {"--jitless",
                                         "--perf-basic-prof",
                                         "--perf_basic_prof",
                                         "--perf-basic-prof-only-functions",
                                         "--build-snapshot",
                                         "--snapshot-blob",
                                         NULL};
    const char *version = v8_version();
    uint64_t major = text_take_number(&version);
    if (major < OLDEST_V8 || is_given("NODE_OPTIONS", rivals) || !has_map())
        return;
    v8_set_flags("--perf-basic-prof --interpreted-frames-native-stack");
    /* Else V8 runs its built-in functions from a second mapping, which nothing names. */
    if (major > 9 || (major == 9 && strncmp(version, ".0.", 3) != 0))
        v8_set_flags("--no-short-builtin-calls");
    /* The sign means a file with no name. Given /dev/null, V8 would log to stdout. */
    if (!asks_for_v8_log())
        v8_set_flags(major < 9 ? "--no-logfile-per-isolate --logfile=&"
                               : "--no-logfile-per-isolate --logfile=+");
}

static void enable_python(void)
{
    static const char *const rivals[] = {"perf", "-Xperf", "perf_jit", "-Xperf_jit", NULL};
    char **envp = environment_of_host();
    if (!environment_value(envp, "PYTHONPERFSUPPORT") &&
        !environment_value(envp, "PYTHON_PERF_JIT_SUPPORT") && !is_given("", rivals) && has_map())
        python_enable(has_child_map);
}

void generated_begin(const struct settings *settings)
{
    choice = plan.sampled_count ? settings->jit : JIT_OFF;
    if (choice == JIT_OFF)
        return;
    jit_begin();
    if (made_map) { /* a forked Python goes on in a map of its own */
        store_map_name();
        python_after_fork();
    }
}

/* Runtimes buffer their jitdump, and exit would flush it just after our last look. This is the call
 * that exit makes: unlike fflush it takes no lock, so a thread that waits for input is no matter.
 */
static void flush_streams(void *unused)
{
    (void)unused;
    if (jit_has_jitdump())
        fcloseall();
}

void generated_finish_start(void)
{
    if (choice != JIT_OFF && fcloseall)
        __cxa_atexit(flush_streams, NULL, NULL);
    if (choice != JIT_ENABLE || !store_has_file())
        return;
    if (node_start && v8_set_flags && v8_version)
        enable_node();
    else if (python_has_trampolines())
        enable_python();
}

void generated_see_thread(void *routine)
{
    if (choice != JIT_OFF)
        hotspot_find(routine, choice == JIT_ENABLE);
}

void generated_before_fork(void)
{
    struct thread *thread = this_thread;
    if (choice == JIT_OFF || !thread || !lock_take(&thread->lock))
        return;
    if (thread->is_stored)
        jit_flush(&thread->stream, false);
    lock_give(&thread->lock);
}

void generated_end(bool is_exit)
{
    jit_flush(preamble_stream(), true);
    /* After an exec that fails, the runtime goes on writing. */
    if (made_map && is_exit)
        sys_call(SYS_unlinkat, AT_FDCWD, jit_perf_map_path(), 0);
}
