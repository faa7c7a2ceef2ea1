#include "runtime/sigsafe/region/book.h"

void book_make(struct thread *thread)
{
    struct book *book = memory_map(sizeof *book);
    if (!book)
        return;
    /* Now, while page faults are counted as ours: all that a few levels of regions will touch. */
    memset(book, 0, offsetof(struct book, meter.words[METER_CELLS]));
    memset(book->present, 0, METER_CELLS * sizeof *book->present);
    memset(book->frames, 0, MEMORY_BLOCK / 2);
    book->top = book->frames;
    meter_start(&book->meter, thread);
    /* Release: whoever finds the book finds its top. */
    __atomic_store_n(&thread->book, book, __ATOMIC_RELEASE);
}

static size_t words_size(const struct book *book)
{
    return 2 * book->meter.count * sizeof(uint64_t);
}

struct entry *book_add(struct book *book, struct entry *parent, const struct region_name *name)
{
    struct region *outer = parent ? parent->region : nullptr;
    struct region *region = region_intern(outer, name);
    struct entry *entry =
        region ? arena_take(&book->arena, sizeof *entry + words_size(book)) : nullptr;
    if (!entry)
        return nullptr;
    struct entry **place = &book->places[region_place(outer, name, BOOK_PLACE_BITS)];
    *entry = (struct entry){*place, book->entries, parent, .region = region};
    memset((void *)entry->words, 0, words_size(book));
    book->entries = *place = entry;
    book->entry_count++;
    return entry;
}

static void forget_totals(struct book *book)
{
    for (struct entry *entry = book->entries; entry; entry = entry->next) {
        entry->calls = entry->copied_calls = 0;
        entry->record = nullptr;
        entry->epoch = 0;
        memset((void *)entry->words, 0, words_size(book));
    }
}

void book_begin_thread(struct thread *thread)
{
    struct book *book = thread->book;
    thread->ours = (struct format_usage){};
    if (!book)
        return;
    forget_totals(book);
    meter_start(&book->meter, thread);
    book->copy_due = 0;
    if (book->top->depth)
        meter_read_at_begin(&book->meter);
    for (struct frame *frame = book->top; frame > book->frames; frame--)
        if (frame->opened)
            entry_open(frame->opened, &book->meter);
}

void book_end_thread(struct thread *thread)
{
    struct book *book = thread->book;
    if (!book)
        return;
    direct_unmap_pages(&book->meter.direct);
    book->top = book->frames;
    book->busy = 0;
}
