#include "tests/unit/report_checks.h"

#include <string.h>

struct format_thread check_thread(uint32_t tid, uint64_t cpu_ms)
{
    return (struct format_thread){.tid = tid,
                                  .flags = THREAD_FINAL,
                                  .source = SOURCE_PERF_TRAP,
                                  .name = "worker",
                                  .usage.value[USAGE_CPU_NS] = cpu_ms * MS};
}

void check_begin(struct builder *builder, struct format_thread thread)
{
    builder_begin(builder, 1, "app");
    builder_chunk(builder, 1);
    builder_thread(builder, thread, nullptr, 0);
}

struct weight check_weight(const struct model *model, const char *function)
{
    struct weight weight = {};
    struct table table;

    table_build(&table, model, KEY_DSO | KEY_SYM);
    VEC_EACH (row, &table.rows)
        if (strcmp(table_function(model, row)->name, function) == 0)
            weight = row->weights[0];
    table_free(&table);
    return weight;
}

const char *check_render(const struct model *model, const char *format,
                         const struct render_options *options)
{
    static const struct render_options plain = {.sort = {KEY_DSO, KEY_SYM},
                                                .keys = KEY_DSO | KEY_SYM};
    static char *text;
    const struct output_format *found = output_formats;
    size_t size;

    while (strcmp(found->name, format) != 0)
        found++;
    free(text);

    FILE *out = open_memstream(&text, &size);
    assert_int_equal(found->render(out, model, options ? options : &plain), 0);
    fclose(out);
    return text;
}

void check_holds(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("no \"%s\" in:\n%s", part, text);
}
