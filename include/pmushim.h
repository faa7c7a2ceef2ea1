/* Named regions, and pause and resume, for a program that may run under pmushim.
 *
 *     pmushim_begin("solve");          {
 *     solve();                             PMUSHIM_SCOPE("solve");
 *     pmushim_end("solve");                solve();
 *                                      }
 *
 * Copy or include this one file; there is nothing to link. Without the shim, each call is a test
 * and a branch. With PMUSHIM_DISABLE defined, or on another system, it is nothing at all. No call
 * changes errno. Names that end in an underscore are not for the program. */
#ifndef PMUSHIM_H
#define PMUSHIM_H

#include <stddef.h>

/* What the shim hands over. It never changes: more functions would come under another request. */
struct pmushim_table_ {
    size_t (*begin)(const char *name); /* returns a level for leave */
    void (*end)(const char *name);
    void (*leave)(size_t level);
    void (*set_paused)(int paused);
};

#define PMUSHIM_REQUEST_ 0x504d5501

#if defined(__cplusplus) && defined(__GNUC__) && defined(__ELF__)
/* Hidden, or its static variables would keep a library from being unloaded. */
#define PMUSHIM_INLINE_ inline __attribute__((__visibility__("hidden")))
#elif defined(__cplusplus)
#define PMUSHIM_INLINE_ inline
#elif defined(__GNUC__)
#define PMUSHIM_INLINE_ static __inline__
#else
#define PMUSHIM_INLINE_ static
#endif

#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wunknown-warning-option"
/* Each library may ask for itself. */
#pragma clang diagnostic ignored "-Wunique-object-duplication"
#endif

#if defined(__linux__) && defined(__ATOMIC_ACQUIRE) && !defined(__ANDROID__) &&                    \
    !defined(PMUSHIM_DISABLE)

#include <errno.h>

#ifdef __cplusplus
extern "C" {
#endif
/* Every libc has confstr, and refuses the request; the shim answers it with its table's address.
 * A weak symbol would be bound to 0 in a program that is not position-independent, and dlsym may
 * need a library. Under a name of our own, the declaration needs no feature macro. */
extern size_t pmushim_ask_(int request, void *answer, size_t size) __asm__("confstr")
    __attribute__((__visibility__("default")));
#ifdef __cplusplus
}
#endif

PMUSHIM_INLINE_ const struct pmushim_table_ *pmushim_find_(void)
{
    static struct pmushim_table_ absent;
    static const struct pmushim_table_ *known;
    const struct pmushim_table_ *table = __atomic_load_n(&known, __ATOMIC_ACQUIRE);

    if (__builtin_expect(!table, 0)) {
        int saved_errno = errno;
        const struct pmushim_table_ *answer = &absent;
        pmushim_ask_(PMUSHIM_REQUEST_, &answer, sizeof(void *));
        errno = saved_errno;
        table = answer;
        __atomic_store_n(&known, table, __ATOMIC_RELEASE);
    }
    return table;
}

#else

PMUSHIM_INLINE_ const struct pmushim_table_ *pmushim_find_(void)
{
    static struct pmushim_table_ absent;

    return &absent;
}

#endif

#ifdef __clang__
#pragma clang diagnostic pop
#endif

/* Whether the shim measures this process; to save building a name that nobody will read. */
PMUSHIM_INLINE_ int pmushim_is_present(void)
{
    return !!pmushim_find_()->begin;
}

PMUSHIM_INLINE_ size_t pmushim_enter_(const char *name)
{
    const struct pmushim_table_ *table = pmushim_find_();

    return table->begin ? table->begin(name) : 0;
}

PMUSHIM_INLINE_ void pmushim_leave_(const size_t *level)
{
    if (*level)
        pmushim_find_()->leave(*level);
}

/* Opens a region on this thread, inside those that are open. The name is copied. */
PMUSHIM_INLINE_ void pmushim_begin(const char *name)
{
    (void)pmushim_enter_(name);
}

/* Closes this thread's innermost region of that name, and any left open inside it.
 * NULL closes the innermost, whatever its name. */
PMUSHIM_INLINE_ void pmushim_end(const char *name)
{
    const struct pmushim_table_ *table = pmushim_find_();

    if (table->end)
        table->end(name);
}

PMUSHIM_INLINE_ void pmushim_set_paused_(int paused)
{
    const struct pmushim_table_ *table = pmushim_find_();

    if (table->set_paused)
        table->set_paused(paused);
}

/* These stop and restart all measuring, on every thread of the process. They do not nest. */
PMUSHIM_INLINE_ void pmushim_pause(void)
{
    pmushim_set_paused_(1);
}

PMUSHIM_INLINE_ void pmushim_resume(void)
{
    pmushim_set_paused_(0);
}

#define PMUSHIM_PASTE_(a, b) a##b
#define PMUSHIM_VARIABLE_(line) PMUSHIM_PASTE_(pmushim_scope_, line)

#ifdef __cplusplus

/* A region that lasts as long as this object. The name need not. */
class pmushim_scope
{
  public:
    explicit pmushim_scope(const char *name) : level_(pmushim_enter_(name))
    {
    }
    ~pmushim_scope()
    {
        pmushim_leave_(&level_);
    }

  private:
    pmushim_scope(const pmushim_scope &);
    pmushim_scope &operator=(const pmushim_scope &);
    size_t level_;
};

/* A declaration: opens a region until the end of the block, however that is left. */
#define PMUSHIM_SCOPE(name) const pmushim_scope PMUSHIM_VARIABLE_(__LINE__)((name))

#elif defined(__GNUC__)

#define PMUSHIM_SCOPE(name)                                                                        \
    const size_t PMUSHIM_VARIABLE_(__LINE__)                                                       \
        __attribute__((__cleanup__(pmushim_leave_), __unused__)) = pmushim_enter_(name)

#endif

#endif
