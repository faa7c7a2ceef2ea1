#include "runtime/sigsafe/region/mistakes.h"

#include <string.h>

#include "runtime/sigsafe/kernel/lock.h"
#include "runtime/sigsafe/store/store.h"

static struct kind {
    _Atomic uint64_t unstored;
    struct format_region_mistake *record;
    uint32_t epoch; /* of the record */
    atomic_bool has_namer, is_named;
    char name[sizeof((struct format_region_mistake *)nullptr)->name];
} kinds[REGION_MISTAKES];

static atomic_bool any;
static struct lock lock; /* for the records */

void mistakes_count(enum region_mistake kind, const char *name, uint64_t count)
{
    struct kind *counted = &kinds[kind];
    if (name && !counted->has_namer && !atomic_exchange(&counted->has_namer, true)) {
        memcpy(counted->name, name, MIN(strlen(name), sizeof counted->name));
        counted->is_named = true;
    }
    counted->unstored += count;
    if (!any)
        any = true;
}

static void store_kind(struct kind *kind, struct stream *stream)
{
    if (!kind->record || kind->epoch != store_epoch()) {
        struct format_region_mistake fresh = {.kind = (uint32_t)(kind - kinds)};
        kind->record = stream_add_record(stream, RECORD_REGION_MISTAKE,
                                         &(struct piece){&fresh, sizeof fresh}, 1);
        kind->epoch = store_epoch();
    }
    if (!kind->record)
        return;
    if (kind->is_named)
        memcpy(kind->record->name, kind->name, sizeof kind->name);
    kind->record->count += atomic_exchange(&kind->unstored, 0);
}

void mistakes_store(struct stream *stream)
{
    for (struct kind *kind = kinds; any && kind < kinds + REGION_MISTAKES; kind++) {
        if (kind->unstored && lock_take(&lock)) {
            store_kind(kind, stream);
            lock_give(&lock);
        }
    }
}

void mistakes_after_fork(void)
{
    if (!any)
        return;
    memset(kinds, 0, sizeof kinds);
    lock = (struct lock){};
    any = false;
}
