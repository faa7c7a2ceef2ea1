/* An entry is listed in one or two cells of the smallest size that it fits in, so an address is
 * looked up in one cell of each size, whatever overlaps. */
#include "report/model/code_map.h"

#include <string.h>

enum { SMALLEST_CELL_BITS = 6, LEVEL_STEP_BITS = 2, LEVELS = 29, LEVEL_BITS = 5 };

struct code_entry {
    struct format_code code;
    const char *name;
};

struct code_link {
    uint32_t entry, older;
};

struct moment {
    uint64_t time;
    uint32_t entry;
};

/* The entries that ever held one address, in order. */
struct code_history {
    VEC(struct moment) moments;
    size_t indexed; /* it takes in so many of the map's entries */
};

static uint64_t cell_of(uint64_t address, unsigned level)
{
    return address >> (SMALLEST_CELL_BITS + level * LEVEL_STEP_BITS) << LEVEL_BITS | level;
}

/* A cell's first link only leads to its newest. */
static void link_entry(struct code_map *map, uint64_t cell, uint32_t entry)
{
    uint32_t head = map_intern(&map->newest, cell, (uint32_t)map->links.count);

    if (head == map->links.count)
        VEC_PUSH(&map->links, (struct code_link){NO_INDEX, NO_INDEX});
    VEC_PUSH(&map->links, (struct code_link){entry, map->links.at[head].older});
    map->links.at[head].older = (uint32_t)map->links.count - 1;
}

static void index_entry(struct code_map *map, uint32_t index)
{
    const struct format_code *code = &map->entries.at[index].code;
    unsigned level = 0;

    while (level < LEVELS - 1 && (code->size - 1) >> (SMALLEST_CELL_BITS + level * LEVEL_STEP_BITS))
        level++;
    map->levels |= 1U << level;
    for (uint64_t cell = cell_of(code->start, level);
         cell <= cell_of(code->start + code->size - 1, level); cell += 1 << LEVEL_BITS)
        link_entry(map, cell, index);
}

static int by_time(const void *left, const void *right)
{
    const struct moment *a = left, *b = right;

    return a->time != b->time ? ORDER(a->time, b->time) : ORDER(a->entry, b->entry);
}

static void gather(const struct code_map *map, struct code_history *history, uint64_t address)
{
    size_t before = history->moments.count;

    for (unsigned level = 0; map->levels >> level; level++) {
        uint32_t at =
            map->levels >> level & 1 ? map_find(&map->newest, cell_of(address, level)) : NO_INDEX;
        while (at != NO_INDEX && (at = map->links.at[at].older) != NO_INDEX &&
               map->links.at[at].entry >= history->indexed) {
            uint32_t entry = map->links.at[at].entry;
            const struct format_code *code = &map->entries.at[entry].code;
            if (address - code->start < code->size)
                VEC_PUSH(&history->moments, (struct moment){code->time, entry});
        }
    }
    history->indexed = map->indexed;
    if (history->moments.count > before)
        VEC_SORT(&history->moments, by_time);
}

static const struct code_history *history_of(struct code_map *map, uint64_t address)
{
    uint32_t index = map_intern(&map->known, address, (uint32_t)map->histories.count);

    if (index == map->histories.count)
        VEC_PUSH(&map->histories, (struct code_history){});
    if (map->histories.at[index].indexed < map->indexed)
        gather(map, &map->histories.at[index], address);
    return &map->histories.at[index];
}

static size_t count_by(const struct code_history *history, struct moment moment)
{
    size_t low = 0, high = history->moments.count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (by_time(&history->moments.at[middle], &moment) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Code that has moved is called what it was called where it came from, just before. */
static const char *name_of(struct code_map *map, uint32_t first)
{
    VEC(uint32_t) moves = {};
    uint32_t at = first;

    while (at != NO_INDEX && !map->entries.at[at].name) {
        const struct format_code *code = &map->entries.at[at].code;
        const struct code_history *history = history_of(map, code->moved_from);
        size_t count = count_by(history, (struct moment){code->time, at});
        VEC_PUSH(&moves, at);
        at = count ? history->moments.at[count - 1].entry : NO_INDEX;
    }
    const char *name = at == NO_INDEX ? "" : map->entries.at[at].name;
    VEC_EACH (move, &moves)
        map->entries.at[*move].name = name;
    free(moves.at);
    return *name ? name : nullptr;
}

void code_map_add(struct code_map *map, const struct format_code *code, const char *name)
{
    if (code->size && code->start + code->size > code->start)
        VEC_PUSH(&map->entries, (struct code_entry){*code, code->moved_from ? nullptr : name});
}

struct code_found code_map_find(struct code_map *map, uint64_t address, uint64_t time)
{
    while (map->indexed < map->entries.count)
        index_entry(map, (uint32_t)map->indexed++);

    const struct code_history *history = history_of(map, address);
    if (!history->moments.count)
        return (struct code_found){.since = UINT64_MAX, .until = UINT64_MAX};

    size_t count = count_by(history, (struct moment){time, NO_INDEX});
    if (!count)
        count = count_by(history, (struct moment){history->moments.at[0].time, NO_INDEX});
    uint32_t entry = history->moments.at[count - 1].entry;
    uint64_t until = count < history->moments.count ? history->moments.at[count].time : UINT64_MAX;
    const struct format_code *code = &map->entries.at[entry].code;
    return (struct code_found){name_of(map, entry), code->start, code->size, code->time, until};
}

void code_map_free(struct code_map *map)
{
    VEC_EACH (history, &map->histories)
        free(history->moments.at);
    free(map->histories.at);
    free(map->entries.at);
    free(map->links.at);
    map_free(&map->newest);
    map_free(&map->known);
    *map = (struct code_map){};
}
