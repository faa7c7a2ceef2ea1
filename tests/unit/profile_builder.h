/* Makes profiles in memory, with whatever numbers a test wants to find again. */
#ifndef PMUSHIM_TESTS_UNIT_PROFILE_BUILDER_H
#define PMUSHIM_TESTS_UNIT_PROFILE_BUILDER_H

#include "report/model/model.h"

#define MS 1000000ULL

enum { BUILT_APP = MODULE_FIRST_LOADED, BUILT_SHIM, BUILT_CPU = 0 };

struct builder {
    struct format_header header; /* may be changed until builder_finish */
    VEC(uint8_t) bytes;
    size_t chunk; /* where the open chunk begins */
};

struct built_frame {
    uint64_t module, address;
};

/* Begins a finished process that samples "cpu" at 1 kHz and has the modules BUILT_APP, whose file
 * does not exist, and BUILT_SHIM. Stream 0 is left open. */
void builder_begin(struct builder *builder, uint32_t pid, const char *command);
void builder_chunk(struct builder *builder, uint32_t stream);
void builder_info(struct builder *builder, const char *key, const char *value);
void builder_event(struct builder *builder, struct format_event event, const char *name,
                   const char *pmu);
void builder_module(struct builder *builder, struct format_module module, const char *path);

/* Any record that is a structure and then perhaps a text. */
void builder_record(struct builder *builder, uint8_t type, const void *fixed, size_t size,
                    const char *text);

/* Also adds the thread's usage to the header's. */
void builder_thread(struct builder *builder, struct format_thread thread,
                    const struct format_cell *cells, size_t count);
void builder_snapshot(struct builder *builder, struct format_snapshot snapshot);

/* A sample a millisecond after the last, with frames, outermost first, hung below node.
 * Weight 0 repeats the last. */
void builder_sample(struct builder *builder, unsigned event, uint64_t weight, uint64_t node,
                    const struct built_frame *frames, size_t count);

#define BUILT_FRAMES(...)                                                                          \
    (const struct built_frame[]){__VA_ARGS__},                                                     \
        sizeof((const struct built_frame[]){__VA_ARGS__}) / sizeof(struct built_frame)

/* Completes bytes, which the caller then owns. */
void builder_finish(struct builder *builder);

/* Finishes the builders and makes a named model of them, which owns their bytes. */
void builder_load(struct builder *builders, size_t count, const struct filter *filter,
                  struct model *model);

#endif
