/* The reports' account of the wall clock by state. Both write nothing for a run without one. */
#ifndef PMUSHIM_REPORT_RENDER_WALL_H
#define PMUSHIM_REPORT_RENDER_WALL_H

#include "report/render/text_parts.h"

void page_wall(const struct page *page);

/* Writes the member "wall", after a comma. */
void json_put_wall(FILE *out, const struct model *model);

#endif
