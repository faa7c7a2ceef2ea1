/* Whatever a perf map or a jitdump holds, its reader finds the same names however the file is cut
 * into pieces, and the code map answers as a search of every entry would. */
#include <stdlib.h>
#include <string.h>

#include "report/model/code_map.h"
#include "runtime/sigsafe/jit/code_reader.h"

struct found {
    VEC(struct format_code) codes;
    uint64_t hash;
};

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size);

static void take(void *context, const struct format_code *code, const char *name, size_t length)
{
    struct found *found = context;
    if (length > CODE_NAME_MAX || memchr(name, '\0', length) || !length != !!code->moved_from)
        abort();
    VEC_PUSH(&found->codes, *code);
    found->hash = found->hash * 31 + code->start + code->size + code->time;
    for (size_t i = 0; i < length; i++)
        found->hash = found->hash * 31 + (uint8_t)name[i];
}

static struct found read_in_pieces(code_read *read, const uint8_t *input, size_t size, size_t step)
{
    struct found found = {};
    struct code_reader reader = {.take = take, .context = &found};
    for (size_t done = 0, end = 0; end < size;) {
        end = MIN(end + step, size);
        char *piece = memcpy(memory_zeroed(end - done, 1), input + done, end - done);
        done += read(&reader, piece, end - done, end == size);
        free(piece);
        if (done > end || end - done > CODE_READER_AHEAD)
            abort();
    }
    return found;
}

static void check_map(const struct found *found)
{
    struct code_map map = {};
    VEC_EACH (code, &found->codes)
        code_map_add(&map, code, "name");
    VEC_EACH (probe, &found->codes) {
        uint64_t address = probe->start + probe->size / 2;
        const struct format_code *last = nullptr;
        VEC_EACH (code, &found->codes)
            if (code->start <= address && address < code->start + code->size &&
                code->time <= probe->time && (!last || code->time >= last->time))
                last = code;
        struct code_found answer = code_map_find(&map, address, probe->time);
        if (last && (answer.start != last->start || answer.size != last->size))
            abort();
    }
    code_map_free(&map);
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
    code_read *const readers[] = {perf_map_read, jitdump_read};
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        struct found whole = read_in_pieces(readers[i], input, size, size);
        struct found cut = read_in_pieces(readers[i], input, size, 1 + size % 97);
        if (whole.hash != cut.hash)
            abort();
        check_map(&whole);
        free(whole.codes.at);
        free(cut.codes.at);
    }
    return 0;
}
