/* A function's hottest source lines, then its instructions among their source. */
#ifndef PMUSHIM_REPORT_RENDER_ANNOTATION_H
#define PMUSHIM_REPORT_RENDER_ANNOTATION_H

#include "report/model/listing.h"
#include "report/render/source.h"
#include "report/render/text_parts.h"

struct annotation {
    struct page page; /* of its options, colour and show_samples are used */
    const struct sampled_event *event;
    const struct listing *listing;
    struct sources *sources; /* nullptr to leave source out */
    bool full;               /* keep the stretches of a long function that have no samples */
};

void render_annotation(const struct annotation *annotation);

#endif
