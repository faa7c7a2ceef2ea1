#include "runtime/libc.h"

#include <signal.h>
#include <sys/auxv.h>

#include "runtime/symbol.h"

/* A weak one is nullptr where libc lacks it. */
[[gnu::weak]] extern long *glibc_first_stack __asm__("__libc_stack_end");
[[gnu::weak]] int glibc_thread_mask(const pthread_attr_t *attributes,
                                    sigset_t *mask) __asm__("pthread_attr_getsigmask_np");
[[gnu::weak]] int glibc_at_quick_exit(void (*function)(void),
                                      void *library) __asm__("__cxa_at_quick_exit");
int __cxa_atexit(void (*function)(void *), void *argument, void *library);

/* Each libc's pthread_cleanup_push is a macro of its own, but all have these. */
struct clean_up {
    void *words[4];
};
void push_clean_up(struct clean_up *entry, void (*function)(void *),
                   void *argument) __asm__("_pthread_cleanup_push");
void pop_clean_up(struct clean_up *entry, int calls) __asm__("_pthread_cleanup_pop");

enum { FIRST_FRAMES = 96 }; /* about what musl and the shim have put on a new stack */

static void (*last_function)(void);

/* A count, that many pointers to the strings above `end`, and a nullptr. */
static bool are_arguments(const long *count, const long *end)
{
    if (*count < 1 || *count >= end - count - 1 || count[*count + 1])
        return false;
    for (long i = 1; i <= *count; i++)
        if ((uintptr_t)count[i] < (uintptr_t)end)
            return false;
    return true;
}

static long *vectors_end(void)
{
    return as_pointer(align_down(getauxval(AT_RANDOM), sizeof(long)));
}

/* musl tells nobody, and an old glibc's loader that is run as a command tells a stale place. */
static long *search_first_stack(void)
{
    long *end = vectors_end();
    for (long *word = end - 1; end && (void *)word > __builtin_frame_address(0); word--)
        if (are_arguments(word, end))
            return word;
    return nullptr;
}

long *libc_first_stack(void)
{
    static long *found;
    static long no_arguments[3];
    long *told = &glibc_first_stack ? glibc_first_stack : nullptr;
    if (!found)
        found = told && are_arguments(told, vectors_end()) ? told : search_first_stack();
    if (!found)
        found = told ? told : no_arguments;
    return found;
}

/* glibc keeps a thread's descriptor at the top of its stack. musl may keep it anywhere, and has no
 * mark on the outermost frame, so there the unwinder goes by this. */
uintptr_t libc_stack_top(const void *frame)
{
    return libc_is_musl() ? (uintptr_t)frame + FIRST_FRAMES : (uintptr_t)pthread_self();
}

static void call_last_function(void *)
{
    last_function();
}

/* musl runs destructors after all exit handlers, and ours last, as the shim started first. */
[[gnu::destructor]] static void after_destructors(void)
{
    if (last_function && libc_is_musl())
        last_function();
}

void libc_at_exit(void (*function)(void))
{
    last_function = function;
    if (libc_is_musl()) {
        ((int (*)(void (*)(void)))symbol_next("at_quick_exit"))(function);
    } else {
        /* Tied to no library, and registered before the loader's handler, which runs destructors.
         */
        __cxa_atexit(call_last_function, nullptr, nullptr);
        glibc_at_quick_exit(function, nullptr);
    }
}

int libc_at_fork(void (*prepare)(void), void (*parent)(void), void (*child)(void), void *library)
{
    typeof(&libc_at_fork) add =
        symbol_next(libc_is_musl() ? "pthread_atfork" : "__register_atfork");
    return add(prepare, parent, child, library);
}

const pthread_attr_t *libc_widen_stack(const pthread_attr_t *attributes, pthread_attr_t *room)
{
    void *supplied;
    size_t size;
    if (!libc_is_musl() || !attributes ||
        pthread_attr_getstack(attributes, &supplied, &size) == 0 ||
        pthread_attr_getstacksize(attributes, &size) != 0 || size >= LIBC_LEAST_STACK)
        return attributes;
    *room = *attributes;
    pthread_attr_setstacksize(room, LIBC_LEAST_STACK);
    return room;
}

bool libc_sets_thread_mask(const pthread_attr_t *attributes)
{
    sigset_t unused;
    return attributes && glibc_thread_mask && glibc_thread_mask(attributes, &unused) == 0;
}

int libc_call_guarded(int (*function)(const char *), const char *argument, void (*clean_up)(void *),
                      void *state)
{
    struct clean_up entry;
    push_clean_up(&entry, clean_up, state);
    int result = function(argument);
    pop_clean_up(&entry, true);
    return result;
}
