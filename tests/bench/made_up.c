/* Usage: made_up SAMPLES NODES LIBRARY >FILE.pmu
 * Writes the profile of a program that does not exist: four threads take SAMPLES samples, and their
 * trees gain about NODES nodes, evenly over the run. The frames are drawn at random from 50,000
 * addresses in the code of LIBRARY, so hardly any two nodes merge, not even by function. As in a
 * real profile, a sample lands on a node that its thread stored lately, or on a caller of one. */
#include <err.h>
#include <stdio.h>
#include <sys/stat.h>

#include "tests/unit/profile_builder.h"

enum { THREADS = 4, SITES = 50000, RECENT = 32768, DEEPEST = 64, CHUNK = 4096, MOST_FRAMES = 31 };
enum { LIBRARY = BUILT_SHIM + 1 };

struct tree {
    VEC(uint32_t) parents;
    VEC(uint8_t) depths;
};

static uint64_t sites[SITES];

static uint32_t draw(size_t bound)
{
    return (uint32_t)((size_t)lrand48() % bound);
}

static void add_library(struct builder *builder, const char *path)
{
    struct binary binary;
    struct stat status;
    GElf_Shdr text;

    if (stat(path, &status) != 0 || !binary_open_path(&binary, path) ||
        !binary_section(binary.elf, ".text", &text))
        errx(1, "%s is not a library", path);
    for (size_t i = 0; i < SITES; i++)
        sites[i] = text.sh_addr + draw(text.sh_size);
    binary_close(&binary);
    builder_module(
        builder,
        (struct format_module){.id = LIBRARY,
                               .file_size = (uint64_t)status.st_size,
                               .file_mtime = (uint64_t)status.st_mtim.tv_sec * 1000 * MS +
                                             (uint64_t)status.st_mtim.tv_nsec},
        path);
}

static void add_sample(struct builder *builder, struct tree *tree, uint64_t weight, size_t fresh)
{
    struct built_frame frames[MOST_FRAMES];
    size_t count = tree->parents.count;
    uint32_t node =
        (uint32_t)count - 1 - (count > 1 ? draw(count <= RECENT ? count - 1 : RECENT) : 0);

    for (size_t depth = fresh ? 1 + draw(DEEPEST - fresh) : DEEPEST; tree->depths.at[node] > depth;)
        node = tree->parents.at[node];
    for (size_t i = 0; i < fresh; i++) {
        frames[i] = (struct built_frame){LIBRARY, sites[draw(SITES)]};
        VEC_PUSH(&tree->parents, i ? (uint32_t)tree->parents.count - 1 : node);
        VEC_PUSH(&tree->depths, (uint8_t)(tree->depths.at[node] + 1 + i));
    }
    builder_sample(builder, BUILT_CPU, weight, node, frames, fresh);
}

static void add_thread(struct builder *builder, uint32_t stream, uint64_t samples, uint64_t nodes)
{
    struct tree tree = {};
    struct format_thread thread = {.tid = stream,
                                   .flags = THREAD_FINAL,
                                   .source = SOURCE_TIMER,
                                   .updated = samples * MS,
                                   .usage.value[USAGE_CPU_NS] = samples * MS};

    VEC_PUSH(&tree.parents, 0);
    VEC_PUSH(&tree.depths, 0);
    builder_chunk(builder, stream);
    builder_thread(builder, thread, nullptr, 0);
    for (uint64_t i = 0; i < samples; i++) {
        bool behind = tree.parents.count - 1 <= i * nodes / samples;
        if (builder->bytes.count - builder->chunk > CHUNK)
            builder_chunk(builder, stream);
        add_sample(builder, &tree, i ? 0 : MS, behind ? 1 + draw(MOST_FRAMES) : 0);
    }
    free(tree.parents.at);
    free(tree.depths.at);
}

int main(int argc, char **argv)
{
    struct builder builder;

    if (argc != 4)
        errx(2, "usage: made_up SAMPLES NODES LIBRARY");

    uint64_t samples = strtoull(argv[1], nullptr, 10) / THREADS;
    builder_begin(&builder, 1, "made_up");
    builder.header.updated = samples * MS;
    add_library(&builder, argv[3]);
    for (uint32_t stream = 1; stream <= THREADS; stream++)
        add_thread(&builder, stream, samples, strtoull(argv[2], nullptr, 10) / THREADS);
    builder_finish(&builder);
    return fwrite(builder.bytes.at, builder.bytes.count, 1, stdout) != 1 || fflush(stdout) != 0;
}
