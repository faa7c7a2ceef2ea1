#include "runtime/sigsafe/region/region.h"

#include "runtime/sigsafe/kernel/lock.h"
#include "runtime/sigsafe/region/arena.h"
#include "runtime/sigsafe/store/store.h"

enum { PLACE_BITS = 11 };

static_assert(REGION_MAX_COUNT < MARK_REGION_BASE * MARK_REGION_BASE, "two marks hold any id");

static struct lock lock; /* for adding; a region never changes once it can be found */
static struct arena arena;
static _Atomic uint32_t count;
static struct region *_Atomic places[1 << PLACE_BITS];

static struct region *find(const struct region *parent, const struct region_name *name)
{
    struct region *region = places[region_place(parent, name, PLACE_BITS)];
    while (region && (region->parent != parent || !region_is_named(region, name)))
        region = region->next;
    return region;
}

bool region_is_refused(const struct region *parent, const struct region_name *name)
{
    return count >= REGION_MAX_COUNT && !find(parent, name);
}

static struct region *add(struct region *parent, const struct region_name *name)
{
    struct region *_Atomic *place = &places[region_place(parent, name, PLACE_BITS)];
    struct region *region = arena_take(&arena, sizeof *region + name->length + 1);
    if (!region)
        return nullptr;
    region->next = *place;
    region->parent = parent;
    region->id = ++count;
    region->recorded_in = store_epoch() - 1;
    region->name = *name;
    region->name.text = memcpy(region->text, name->text, name->length);
    *place = region;
    return region;
}

struct region *region_intern(struct region *parent, const struct region_name *name)
{
    struct region *region = find(parent, name);
    if (region || !lock_take(&lock))
        return region;
    region = find(parent, name);
    if (!region && count < REGION_MAX_COUNT)
        region = add(parent, name);
    lock_give(&lock);
    return region;
}

static bool is_recorded(const struct region *region)
{
    return !region || region->recorded_in == store_epoch();
}

/* From the outside in, so that one which is recorded always has all those around it. */
bool region_record(struct region *region, struct stream *stream)
{
    while (!is_recorded(region)) {
        struct region *outer = region;
        while (!is_recorded(outer->parent))
            outer = outer->parent;
        struct format_region record = {outer->id, outer->parent ? outer->parent->id : 0};
        struct piece pieces[] = {{&record, sizeof record}, {outer->text, outer->name.length + 1}};
        if (!stream_add_record(stream, RECORD_REGION, pieces, COUNT_OF(pieces)))
            return false;
        outer->recorded_in = store_epoch();
    }
    return true;
}

size_t region_mark(struct region *region, struct stream *stream, uintptr_t *frames)
{
    size_t marks = 0;
    if (region && region_record(region, stream))
        for (uint32_t id = region->id; id; id /= MARK_REGION_BASE)
            frames[marks++] = MARK_REGION + id % MARK_REGION_BASE;
    return marks;
}

void region_after_fork(void)
{
    if (!lock.state)
        return;
    /* Another thread was adding one, and may have left the arena half changed. */
    lock = (struct lock){};
    arena = (struct arena){};
}
