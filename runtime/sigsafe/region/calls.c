#include "runtime/sigsafe/region/calls.h"

#include "runtime/sigsafe/arch/arch.h"
#include "runtime/sigsafe/kernel/identity.h"
#include "runtime/sigsafe/region/book.h"
#include "runtime/sigsafe/region/mistakes.h"
#include "runtime/sigsafe/sample/scope.h"
#include "runtime/sigsafe/sample/totals.h"
#include "runtime/sigsafe/store/store.h"

/* A thread copies its totals at every call, so that they survive a kill, while that takes no more
 * than a share of its time. It may draw that much ahead. */
enum { COPY_NS = 1500, COPY_ENTRY_NS = 10, COPY_SHARE = 200, COPY_AHEAD_NS = 30000000 };

/* Work that needs signals blocked and the thread's lock. */
struct errand {
    void (*run)(struct errand *errand);
    struct thread *thread;
    bool takes_memory;
    const struct region_name *name;
    struct entry *entry;
};

static void run_locked(void *argument)
{
    struct errand *errand = argument;
    struct thread *thread = errand->thread;
    scope_check(); /* a thread that mostly waits takes few samples, which would do this */
    if (!lock_take(&thread->lock))
        return;
    uint64_t faults = errand->takes_memory ? usage_minor_faults() : 0, for_store = store_faults;
    errand->run(errand);
    if (faults)
        totals_disown_faults(
            thread, minus_or_zero(usage_minor_faults(), faults + store_faults - for_store));
    lock_give(&thread->lock);
}

/* With signals blocked, and on our own stack, as the host's may be a small one. */
static void call_aside(void (*function)(void *), void *argument)
{
    const struct thread *thread = this_thread;
    signal_set mask = signals_block();
    if (!thread || mask & SIGNALS_UNBLOCKABLE ||
        range_holds(thread->stacks.ours, (uintptr_t)&mask, 1))
        function(argument);
    else
        arch_call_on_stack(argument, function, thread->stacks.ours.end);
    signals_restore(mask);
}

[[gnu::noinline]] static void run(struct errand *errand)
{
    call_aside(run_locked, errand);
}

static void set_paused(void *paused)
{
    scope_set_paused(*(int *)paused);
}

void region_set_paused(int paused)
{
    if (!identity_of_borrower())
        call_aside(set_paused, &paused);
}

static void make_book(struct errand *errand)
{
    if (!errand->thread->book && !identity_of_borrower())
        book_make(errand->thread);
}

static void copy_totals(struct errand *errand)
{
    struct direct *direct = &errand->thread->book->meter.direct;
    if (direct_wants_pages(direct))
        direct_map_pages(direct);
    if (!plan.ended && !plan.paused)
        book_copy(errand->thread, nullptr);
}

static void add_entry(struct errand *errand)
{
    struct book *book = errand->thread->book;
    errand->entry = book_add(book, book->top->inner, errand->name);
    if (errand->entry && errand->name->is_cut)
        mistakes_count(REGION_LONG_NAME, errand->name->text, 1);
}

static bool copy_if_due(struct book *book)
{
    uint64_t now = book->meter.words[METER_TIME];
    if (now + COPY_AHEAD_NS < book->copy_due)
        return false;
    book->copy_due =
        MAX(book->copy_due, now) + (COPY_NS + COPY_ENTRY_NS * book->entry_count) * COPY_SHARE;
    run(&(struct errand){copy_totals, this_thread,
                         .takes_memory = direct_wants_pages(&book->meter.direct)});
    return true;
}

/* A call that is under way was interrupted by the caller's signal handler, unless the stack shows
 * that a handler has jumped out of it. */
static bool is_interrupting(const struct thread *thread, uintptr_t here)
{
    uintptr_t busy = thread->book->busy;
    return busy && here != busy && !(here > busy && range_holds(thread->stacks.ordinary, here, 1));
}

/* Returns nullptr if the call is to be left out; else follow it with let_go. */
static inline struct book *take_book(uintptr_t here)
{
    struct thread *thread = this_thread;
    if (!thread || !thread->book || is_interrupting(thread, here))
        return nullptr;
    thread->book->busy = here;
    atomic_signal_fence(memory_order_seq_cst);
    return thread->book;
}

static void let_go(struct book *book)
{
    atomic_signal_fence(memory_order_seq_cst);
    book->busy = 0;
}

static struct entry *find_entry(const struct book *book, const struct entry *parent,
                                const struct region_name *name)
{
    size_t place = region_place(parent ? parent->region : nullptr, name, BOOK_PLACE_BITS);
    struct entry *entry = book->places[place];
    while (entry && (entry->parent != parent || !region_is_named(entry->region, name)))
        entry = entry->next_here;
    return entry;
}

static struct entry *find_open(struct entry *inner, const struct region_name *name)
{
    while (inner && !region_is_named(inner->region, name))
        inner = inner->parent;
    return inner;
}

static bool is_full(const struct book *book)
{
    return book->top >= &book->frames[REGION_MAX_DEPTH];
}

static struct entry *make_entry(const struct book *book, const struct region_name *name)
{
    const struct region *outer = book->top->inner ? book->top->inner->region : nullptr;
    struct errand errand = {add_entry, this_thread, .takes_memory = true, .name = name};
    if (!is_full(book) && !region_is_refused(outer, name))
        run(&errand);
    if (!errand.entry)
        mistakes_count(is_full(book)                    ? REGION_TOO_DEEP
                       : region_is_refused(outer, name) ? REGION_TOO_MANY
                                                        : REGION_NO_BOOK,
                       name->text, 1);
    return errand.entry;
}

static void push(struct book *book, uint32_t hash, struct entry *opened)
{
    struct frame *top = book->top;
    bool repeats = !opened && top->hash == hash && top->depth;
    if (repeats || top == &book->frames[REGION_MAX_DEPTH + 1]) {
        top->depth++;
        return;
    }
    top[1] = (struct frame){opened ? opened : top->inner, opened, top->depth + 1, hash};
    __atomic_store_n(&book->top, top + 1, __ATOMIC_RELEASE);
}

/* A region that is open already only counts the call: its time is being taken. */
static void begin(struct book *book, const struct region_name *name)
{
    struct entry *inner = book->top->inner;
    struct entry *entry = is_full(book) ? nullptr : find_entry(book, inner, name);
    struct entry *open = entry ? nullptr : find_open(inner, name);
    if (open)
        open->calls++;
    else if (!entry)
        entry = make_entry(book, name);
    push(book, name->hash, entry);
    if (!entry)
        return;
    entry->calls++;
    meter_read_at_begin(&book->meter);
    if (copy_if_due(book))
        meter_read_at_begin(&book->meter);
    entry_open(entry, &book->meter);
}

size_t region_begin(const char *text)
{
    struct thread *thread = this_thread;
    struct region_name name = region_name_of(text ? text : "");
    if (thread && !thread->book)
        run(&(struct errand){make_book, thread, .takes_memory = true});
    struct book *book = take_book((uintptr_t)__builtin_frame_address(0));
    if (!book) {
        mistakes_count(thread && thread->book ? REGION_INTERRUPTED : REGION_NO_BOOK, name.text, 1);
        return 0;
    }
    begin(book, &name);
    size_t level = book->top->depth;
    let_go(book);
    return level;
}

/* Ends the call that brought the depth to level, and those inside it. */
static void end(struct book *book, size_t level)
{
    struct frame *top = book->top;
    bool is_read = false;
    if (level < top->depth)
        mistakes_count(REGION_NOT_ENDED, top->inner ? top->inner->region->text : nullptr,
                       top->depth - level);
    while (top > book->frames && top[-1].depth >= level - 1) {
        if (top->opened && !is_read)
            meter_read_at_end(&book->meter);
        if (top->opened)
            entry_close(top->opened, &book->meter);
        is_read |= top->opened != nullptr;
        __atomic_store_n(&book->top, --top, __ATOMIC_RELEASE);
    }
    top->depth = level - 1;
    if (is_read)
        copy_if_due(book);
}

/* Returns 0 if no call of that name is open. Those that are too deep go by any name. */
static size_t level_of(const struct book *book, const char *text)
{
    const struct frame *frame = book->top;
    if (!text || frame == &book->frames[REGION_MAX_DEPTH + 1])
        return frame->depth;
    uint32_t hash = region_name_of(text).hash;
    while (frame->depth && frame->hash != hash)
        frame--;
    return frame->depth;
}

void region_end(const char *text)
{
    struct book *book = take_book((uintptr_t)__builtin_frame_address(0));
    size_t level = book ? level_of(book, text) : 0;
    if (level)
        end(book, level);
    else if (book || (this_thread && !this_thread->book))
        mistakes_count(REGION_NOT_BEGUN, text, 1);
    if (book)
        let_go(book);
}

void region_leave(size_t level)
{
    struct book *book = take_book((uintptr_t)__builtin_frame_address(0));
    if (!book)
        return;
    if (level && level <= book->top->depth)
        end(book, level);
    else
        mistakes_count(REGION_NOT_BEGUN, nullptr, 1);
    let_go(book);
}
