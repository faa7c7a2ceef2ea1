/* Writes the page that web/ holds, around one profile's data. web/data.js reads the data back. */
#ifndef PMUSHIM_REPORT_RENDER_HTML_DOCUMENT_H
#define PMUSHIM_REPORT_RENDER_HTML_DOCUMENT_H

#include <jansson.h>
#include <stdio.h>

#include "report/model/calls.h"

struct document_entry {
    uint64_t key; /* call * events + event */
    uint64_t samples, weight;
};

struct document {
    json_t *facts; /* the caller adds to it */
    json_t *functions, *modules;
    struct map module_numbers;
    uint32_t *order; /* each call's place in the page */
    size_t events, entries;
    uint32_t thread, slot; /* of the pending entries */
    VEC(struct document_entry) pending;
    VEC(uint8_t) numbers; /* as unsigned LEB128 */
};

void document_open(struct document *document, const char *title);

/* A host's text as a JSON string that is safe to show. */
json_t *document_text(const char *text);

/* Functions are numbered in the order that they are added. */
void document_add_function(struct document *document, const struct function *function,
                           const struct module *module);

/* Call it once, before the weights. With model nullptr, a call's frame is its function. */
void document_add_calls(struct document *document, const struct call_tree *tree,
                        const struct model *model, size_t events);

/* A tally whose node is a call. Neighbours of one thread, slot, call and event are summed. */
void document_add_weight(struct document *document, const struct tally *tally, uint32_t slot);

/* Also releases the document. */
void document_write(struct document *document, FILE *out);

#endif
