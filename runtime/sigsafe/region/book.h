/* One thread's totals for each region. They are kept in ordinary memory, which the thread changes
 * with no lock, and are copied from there into the profile. A later thread uses the book again. */
#ifndef PMUSHIM_REGION_BOOK_H
#define PMUSHIM_REGION_BOOK_H

#include "runtime/sigsafe/region/arena.h"
#include "runtime/sigsafe/region/meter.h"
#include "runtime/sigsafe/region/region.h"

enum { BOOK_PLACE_BITS = 9 };

/* A total is a sum of readings at the end less readings at the beginning, so an open region's lacks
 * its last term. It has this added instead. Each word thus makes sense by itself, and a handler or
 * another thread may look at an entry that is half changed. */
constexpr uint64_t ENTRY_OPEN = UINT64_C(1) << 62;

struct entry {
    struct entry *next_here, *next; /* in its place, and in the book */
    struct entry *parent;
    struct region *region;
    volatile uint64_t calls;

    /* Under the thread's lock: */
    struct format_region_totals *record;
    uint32_t epoch; /* of the file in which a record was last asked for */
    uint64_t copied_calls;

    /* A total for each word of the meter; then, for each, its value when it was last copied. */
    volatile uint64_t words[];
};

/* Calls of begin that have not ended: one, or several in a row that name the same region. One store
 * pushes or pops a call, so a signal handler may jump out at any point. */
struct frame {
    struct entry *inner;  /* the innermost open region while this is the top frame; or nullptr */
    struct entry *opened; /* inner; or nullptr if the first call was recursive, or was refused */
    size_t depth;         /* its calls, and those of the frames below */
    uint32_t hash;        /* of its name */
};

struct book {
    volatile uintptr_t busy; /* the stack address of a call that is under way, or 0 */
    struct frame *top;       /* frames[0] stands for no call */
    uint64_t copy_due;
    size_t entry_count;
    struct entry *_Atomic entries;
    struct arena arena;
    struct entry *places[1 << BOOK_PLACE_BITS];
    struct meter meter;
    uint64_t present[METER_MAX_WORDS]; /* for book_copy */
    /* The last frame stands for all the calls that are too deep. */
    struct frame frames[1 + REGION_MAX_DEPTH + 1];
};

static inline bool entry_word_is_open(uint64_t word)
{
    return (int64_t)word >= (int64_t)(ENTRY_OPEN / 2);
}

/* Both may be repeated, as after a signal handler has jumped out of one. The time goes last. */
static inline void entry_open(struct entry *entry, const struct meter *meter)
{
    for (size_t i = meter->count; i--;) {
        uint64_t word = entry->words[i];
        if (!entry_word_is_open(word))
            entry->words[i] = word + ENTRY_OPEN - meter->words[i];
    }
}

static inline void entry_close(struct entry *entry, const struct meter *meter)
{
    for (size_t i = meter->count; i--;) {
        uint64_t word = entry->words[i];
        if (entry_word_is_open(word))
            entry->words[i] = word - ENTRY_OPEN + meter->words[i];
    }
}

static inline const struct entry *book_inner(const struct book *book)
{
    /* Acquire: a frame is filled before it becomes the top. */
    return __atomic_load_n(&book->top, __ATOMIC_ACQUIRE)->inner;
}

/* The innermost open region of any thread, or nullptr. */
static inline struct region *book_innermost(const struct thread *thread)
{
    const struct book *book = __atomic_load_n(&thread->book, __ATOMIC_ACQUIRE);
    const struct entry *entry = book ? book_inner(book) : nullptr;
    return entry ? entry->region : nullptr;
}

/* The rest need signals blocked, and the first three the thread's lock. */

/* Gives the calling thread a book, if there is memory. */
void book_make(struct thread *thread);

/* Returns nullptr if there is no memory, or no room for another region. */
struct entry *book_add(struct book *book, struct entry *parent, const struct region_name *name);

/* Brings the profile up to date. usage is the thread's as just read, along with its cells; with
 * nullptr, open regions count up to the thread's last call. */
void book_copy(struct thread *thread, const struct format_usage *usage);

/* For a thread that begins, with its counters open: a new one, or the one in the child of a fork,
 * whose open regions go on from zero. */
void book_begin_thread(struct thread *thread);

/* For a thread whose final totals are stored, before its counters are closed. */
void book_end_thread(struct thread *thread);

#endif
