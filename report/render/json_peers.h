/* The members of the JSON report that tell of jobs, ranks and labels. Each begins with a comma. */
#ifndef PMUSHIM_REPORT_RENDER_JSON_PEERS_H
#define PMUSHIM_REPORT_RENDER_JSON_PEERS_H

#include "report/render/render.h"

/* Of a process; nothing if it has neither a job nor labels. */
void json_put_peer(FILE *out, const struct peer *peer);

void json_put_jobs(FILE *out, const struct model *model, enum columns columns);

#endif
