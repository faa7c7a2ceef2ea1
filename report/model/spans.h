/* What each thread did from one context switch to the next. */
#ifndef PMUSHIM_REPORT_MODEL_SPANS_H
#define PMUSHIM_REPORT_MODEL_SPANS_H

#include "report/model/model.h"
#include "report/model/state.h"

enum { SPAN_NO_CPU = UINT16_MAX };

/* A switch does not tell when a thread was woken, so CLASS_BLOCKED lasts until it runs again, and
 * CLASS_WAITING follows only a forced switch. */
struct thread_span {
    uint64_t from, until;
    uint32_t thread;
    uint16_t kind; /* enum state_class */
    uint16_t cpu;  /* on which it ran, or which it left */
};

extern const char *const span_words[STATE_CLASSES];

typedef void span_visitor(void *context, const struct thread_span *span);

/* Visits each thread's in order of time, cut to the filter's window. Where switches were lost there
 * is none. */
void spans_visit(const struct model *model, span_visitor *visit, void *context);

#endif
