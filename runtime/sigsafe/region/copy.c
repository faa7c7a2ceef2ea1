/* Copies into the profile what a thread's totals have gained since the last copy. In a pause the
 * gain is dropped, and a new file gets only what is gained in its time. */
#include "runtime/sigsafe/kernel/clock.h"
#include "runtime/sigsafe/region/book.h"
#include "runtime/sigsafe/region/mistakes.h"
#include "runtime/sigsafe/store/store.h"

static void note_present(struct book *book, const struct format_usage *usage)
{
    const struct thread *thread = book->meter.thread;
    memset(book->present, 0, book->meter.count * sizeof *book->present);
    if (!usage)
        return;
    book->present[METER_TIME] = clock_monotonic();
    if (book->meter.has_usage)
        meter_take_usage(book->present, usage, &thread->ours);
    meter_take_cells(book->present, thread->base.read);
}

static uint64_t total_of(const struct book *book, const struct entry *entry, size_t index)
{
    /* Acquire: the meter is then no older than the reading at which the region was opened. */
    uint64_t word = __atomic_load_n(&entry->words[index], __ATOMIC_ACQUIRE);
    uint64_t read = book->meter.words[index];
    return entry_word_is_open(word) ? word - ENTRY_OPEN + MAX(read, book->present[index]) : word;
}

static bool has_record(const struct entry *entry)
{
    return entry->record && entry->epoch == store_epoch();
}

static void add_record(struct thread *thread, struct entry *entry)
{
    static const struct format_cell zeros[FORMAT_MAX_COUNTED];
    struct format_region_totals record = {.region = entry->region->id};
    struct piece pieces[] = {{&record, sizeof record},
                             {zeros, plan.counters.cells * sizeof *zeros}};
    entry->record =
        thread->is_stored && region_record(entry->region, &thread->stream)
            ? stream_add_record(&thread->stream, RECORD_REGION_TOTALS, pieces, COUNT_OF(pieces))
            : nullptr;
    if (!entry->record && entry->epoch != store_epoch())
        store_count_drop(DROP_REGION, 1);
    entry->epoch = store_epoch();
}

static struct format_cell *cells_of(struct format_region_totals *record)
{
    return (struct format_cell *)(record + 1);
}

static uint64_t *stored_word(struct format_region_totals *record, size_t index)
{
    if (index < METER_CELLS)
        return index == METER_TIME ? &record->elapsed : &record->usage.value[index - METER_USAGE];
    struct format_cell *cell = &cells_of(record)[(index - METER_CELLS) / METER_CELL_WORDS];
    uint64_t *words[METER_CELL_WORDS] = {&cell->value, &cell->enabled, &cell->running};
    return words[(index - METER_CELLS) % METER_CELL_WORDS];
}

/* A gain is negative where the last copy went past the thread's own last reading. What an earlier
 * window has of that cannot be taken back, so it is set against later gains. */
static void take_gains(const struct book *book, struct entry *entry,
                       struct format_region_totals *record)
{
    volatile uint64_t *copied = entry->words + book->meter.count;
    uint64_t calls = entry->calls;
    for (size_t i = 0; i < book->meter.count; i++) {
        uint64_t nowhere = 0, *stored = record ? stored_word(record, i) : &nowhere;
        uint64_t total = total_of(book, entry, i);
        total = MAX(total, minus_or_zero(copied[i], *stored));
        *stored += total - copied[i];
        copied[i] = total;
    }
    if (record)
        record->calls += calls - entry->copied_calls;
    entry->copied_calls = calls;
}

static void store_state(const struct meter *meter, struct format_region_totals *record,
                        bool is_open)
{
    record->flags = (is_open ? REGION_OPEN : 0) | (meter->has_usage ? 0 : REGION_NO_USAGE);
    for (size_t i = 0; i < plan.counters.cells; i++) {
        const struct format_cell *cell = &meter->cells[i];
        /* One that is only waiting for its turn on the PMU has not failed. */
        if (cell->cause && !cell->enabled)
            cells_of(record)[i].cause = cell->cause;
        cells_of(record)[i].flags = cell->flags;
    }
}

static void copy_entry(struct thread *thread, struct entry *entry, bool is_paused)
{
    const struct book *book = thread->book;
    uint64_t time = entry->words[METER_TIME], copied = entry->words[book->meter.count + METER_TIME];
    bool has_gained = time > copied || entry->calls != entry->copied_calls;
    bool is_same = !has_gained && time == copied;
    /* The innermost one may be about to take its first reading. */
    bool is_open = entry_word_is_open(time) || entry == book_inner(book);
    if (has_gained && !is_paused && !has_record(entry))
        add_record(thread, entry);
    struct format_region_totals *record = has_record(entry) ? entry->record : nullptr;
    if (record && (!is_same || record->flags & REGION_OPEN))
        store_state(&book->meter, record, is_open);
    if (!is_same)
        take_gains(book, entry, is_paused ? nullptr : record);
}

void book_copy(struct thread *thread, const struct format_usage *usage)
{
    mistakes_store(&thread->stream);
    if (!thread->book)
        return;
    bool is_paused = plan.paused;
    note_present(thread->book, usage);
    for (struct entry *entry = thread->book->entries; entry; entry = entry->next)
        copy_entry(thread, entry, is_paused);
}
