#include "runtime/sigsafe/jit/code_record.h"

#include <string.h>

#include "runtime/sigsafe/store/store.h"

enum { AREA_BITS = 20, TABLE_BITS = 15, RECORDED_BITS = 13 };

uint64_t code_record_began;
long code_record_first_user;

static _Atomic uint8_t areas[(1 << TABLE_BITS) / 8];
static _Atomic uint64_t recorded[1 << RECORDED_BITS]; /* hashes of a key and a profile */

static size_t area_of(uintptr_t address)
{
    return hash_to_bits(address >> AREA_BITS, TABLE_BITS);
}

void code_record_add_area(uintptr_t address)
{
    if (!code_record_is_near(address))
        areas[area_of(address) / 8] |= (uint8_t)(1 << area_of(address) % 8);
}

bool code_record_is_near(uintptr_t address)
{
    return areas[area_of(address) / 8] >> area_of(address) % 8 & 1;
}

void code_record(struct stream *stream, const struct format_code *code, const char *name,
                 size_t length)
{
    struct piece pieces[] = {{code, sizeof *code}, {name, length}, piece_of_string("")};
    stream_add_record(stream, RECORD_CODE, pieces, COUNT_OF(pieces));
    code_record_add_area(code->start);
    code_record_add_area(code->start + code->size);
}

static uint64_t replace_recorded(uint64_t key, bool is_recorded)
{
    key = (key + store_epoch()) * HASH_FACTOR + store_epoch();
    return key ^ atomic_exchange_explicit(&recorded[hash_to_bits(key, RECORDED_BITS)],
                                          is_recorded ? key : 0, memory_order_relaxed);
}

bool code_record_is_new(uint64_t key)
{
    return replace_recorded(key, true);
}

void code_record_forget(uint64_t key)
{
    replace_recorded(key, false);
}

void code_record_problem(struct stream *stream, const char *path, const char *rest)
{
    struct piece pieces[] = {
        piece_of_string(INFO_PROBLEM), {path, strlen(path)}, piece_of_string(rest)};
    stream_add_record(stream, RECORD_INFO, pieces, COUNT_OF(pieces));
}
