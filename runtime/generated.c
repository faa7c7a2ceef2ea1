#include "runtime/generated.h"

#include <stdio.h>

#include "runtime/hotspot_find.h"
#include "runtime/interpreters.h"
#include "runtime/sigsafe/jit/jit.h"
#include "runtime/sigsafe/sample/thread.h"
#include "runtime/sigsafe/store/preamble.h"

/* NOLINTNEXTLINE(readability-redundant-declaration): musl has none */
[[gnu::weak]] int fcloseall(void);

int __cxa_atexit(void (*function)(void *), void *argument, void *library);

static int choice = JIT_OFF; /* enum jit_choice */

void generated_begin(const struct settings *settings)
{
    static bool has_looked, reads_frames;
    choice = plan.sampled_count ? settings->jit : JIT_OFF;
    if (choice == JIT_OFF)
        return;
    jit_begin(settings->rotate_ns);
    if (!has_looked)
        reads_frames = interpreters_find();
    has_looked = true;
    struct piece pieces[] = {piece_of_string(INFO_READS_FRAMES), piece_of_string("")};
    if (reads_frames)
        preamble_add(RECORD_INFO, pieces, COUNT_OF(pieces));
}

/* Runtimes buffer their jitdump, and exit would flush it just after our last look. This is the call
 * that exit makes: unlike fflush it takes no lock, so a thread that waits for input is no matter.
 */
static void flush_streams(void *)
{
    if (jit_has_jitdump())
        fcloseall();
}

void generated_finish_start(void)
{
    if (choice != JIT_OFF && fcloseall)
        __cxa_atexit(flush_streams, nullptr, nullptr);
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

void generated_end(void)
{
    jit_flush(preamble_stream(), true);
}
