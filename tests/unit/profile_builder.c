#include "tests/unit/profile_builder.h"

#include <string.h>

static void put(struct builder *builder, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        VEC_PUSH(&builder->bytes, ((const uint8_t *)bytes)[i]);
}

static void put_text(struct builder *builder, const char *text)
{
    put(builder, text, strlen(text) + 1);
}

static void put_number(struct builder *builder, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        VEC_PUSH(&builder->bytes, (uint8_t)(number | 0x80));
    VEC_PUSH(&builder->bytes, (uint8_t)number);
}

static void align(struct builder *builder)
{
    while (builder->bytes.count % FORMAT_ALIGN)
        VEC_PUSH(&builder->bytes, RECORD_PAD);
}

static void put_record(struct builder *builder, uint8_t type, const void *fixed, size_t size,
                       size_t more)
{
    align(builder);
    put(builder, &(struct format_record){.type = type, .size = (uint32_t)(size + more)},
        sizeof(struct format_record));
    put(builder, fixed, size);
}

void builder_record(struct builder *builder, uint8_t type, const void *fixed, size_t size,
                    const char *text)
{
    put_record(builder, type, fixed, size, text ? strlen(text) + 1 : 0);
    if (text)
        put_text(builder, text);
}

static void close_chunk(struct builder *builder)
{
    struct format_chunk chunk;

    if (!builder->chunk)
        return;
    memcpy(&chunk, builder->bytes.at + builder->chunk, sizeof chunk);
    chunk.used = (uint32_t)(builder->bytes.count - builder->chunk - sizeof chunk);
    align(builder);
    chunk.size = (uint32_t)(builder->bytes.count - builder->chunk);
    chunk.check = FORMAT_CHUNK_CHECK ^ chunk.size ^ chunk.stream;
    memcpy(builder->bytes.at + builder->chunk, &chunk, sizeof chunk);
}

void builder_chunk(struct builder *builder, uint32_t stream)
{
    close_chunk(builder);
    builder->chunk = builder->bytes.count;
    put(builder, &(struct format_chunk){.stream = stream}, sizeof(struct format_chunk));
}

void builder_info(struct builder *builder, const char *key, const char *value)
{
    put_record(builder, RECORD_INFO, key, strlen(key) + 1, strlen(value) + 1);
    put_text(builder, value);
}

void builder_event(struct builder *builder, struct format_event event, const char *name,
                   const char *pmu)
{
    put_record(builder, RECORD_EVENT, &event, sizeof event, strlen(name) + strlen(pmu) + 3);
    put_text(builder, name);
    put_text(builder, pmu);
    put_text(builder, "");
}

void builder_module(struct builder *builder, struct format_module module, const char *path)
{
    put_record(builder, RECORD_MODULE, &module, sizeof module, strlen(path) + 1);
    put_text(builder, path);
}

void builder_thread(struct builder *builder, struct format_thread thread,
                    const struct format_cell *cells, size_t count)
{
    put_record(builder, RECORD_THREAD, &thread, sizeof thread, count * sizeof *cells);
    put(builder, cells, count * sizeof *cells);
    for (size_t i = 0; i < USAGE_FIELDS; i++)
        builder->header.usage.value[i] += thread.usage.value[i];
}

void builder_snapshot(struct builder *builder, struct format_snapshot snapshot)
{
    put_record(builder, RECORD_SNAPSHOT, &snapshot, sizeof snapshot, 0);
}

void builder_sample(struct builder *builder, unsigned event, uint64_t weight, uint64_t node,
                    const struct built_frame *frames, size_t count)
{
    VEC_PUSH(&builder->bytes, (uint8_t)(RECORD_SAMPLE | event | (weight ? SAMPLE_WEIGHT : 0) |
                                        (count ? SAMPLE_FRAMES : 0)));
    put_number(builder, 1000);
    put_number(builder, node);
    if (weight)
        put_number(builder, weight);
    if (count)
        put_number(builder, count);
    for (size_t i = 0; i < count; i++) {
        put_number(builder, frames[i].module);
        put_number(builder, frames[i].address);
    }
}

void builder_begin(struct builder *builder, uint32_t pid, const char *command)
{
    *builder = (struct builder){.header = {.magic = FORMAT_MAGIC,
                                           .version = FORMAT_VERSION,
                                           .header_size = sizeof builder->header,
                                           .pid = pid,
                                           .ending = ENDING_EXIT,
                                           .start_realtime = 1000 * MS + pid}};
    put(builder, &builder->header, sizeof builder->header);
    builder_chunk(builder, 0);
    builder_info(builder, INFO_COMMAND, command);
    builder_event(builder,
                  (struct format_event){.flags = EVENT_SAMPLED | EVENT_TIME | EVENT_CPU,
                                        .cell = EVENT_NO_CELL,
                                        .frequency = 1000},
                  "cpu", "");
    builder_module(builder, (struct format_module){.id = BUILT_APP, .flags = MODULE_MAIN},
                   "/nonexistent/app");
    builder_module(builder, (struct format_module){.id = BUILT_SHIM, .flags = MODULE_SHIM},
                   "/nonexistent/libpmushim.so");
}

void builder_finish(struct builder *builder)
{
    close_chunk(builder);
    builder->header.used = builder->bytes.count;
    memcpy(builder->bytes.at, &builder->header, sizeof builder->header);
}

void builder_load(struct builder *builders, size_t count, const struct filter *filter,
                  struct model *model)
{
    struct recording recording = {};

    for (size_t i = 0; i < count; i++) {
        struct profile profile;
        builder_finish(&builders[i]);
        profile_adopt(&profile, "built.pmu", builders[i].bytes.at, builders[i].bytes.count);
        VEC_PUSH(&recording.profiles, profile);
    }
    model_load(model, &recording, filter);
    model_name(model, &(struct naming){});
}
