/* The regions of a run, merged by their paths, and what each thread did in them. */
#ifndef PMUSHIM_REPORT_MODEL_REGION_H
#define PMUSHIM_REPORT_MODEL_REGION_H

#include "include/format_region.h"
#include "report/util/map.h"

/* Region 0 stands for being in none. A parent comes before its children. */
struct region {
    const char *name;
    uint32_t parent;
    uint16_t depth; /* 1 at the top */
    bool selected;  /* it, or one around it, passes the filter on regions */
};

/* One thread and region may have several, to be added up. */
struct region_total {
    uint32_t region, thread;
    uint32_t flags; /* REGION_OPEN ... */
    uint32_t cell_count;
    uint64_t calls, elapsed;
    struct format_usage usage;
    const struct format_cell *cells; /* read them through model/region_table.h */
};

struct regions {
    VEC(struct region) list;         /* empty, or with region 0 */
    VEC(struct region_total) totals; /* by thread */
    struct region_mistakes {
        uint64_t count;
        const char *name; /* in the first, or nullptr */
    } mistakes[REGION_MISTAKES];
    struct pool keys;
};

static inline bool region_any_selected(const struct regions *regions)
{
    VEC_EACH (region, &regions->list)
        if (region->selected)
            return true;
    return false;
}

/* Returns "solve/sweep", or "[no region]", for free(). */
char *region_path(const struct regions *regions, uint32_t region);

/* Says what went wrong with some calls, and what to do; for free(). nullptr if nothing of that
 * kind.
 */
char *region_mistake_text(const struct regions *regions, enum region_mistake kind);

#endif
