/* Decodes the records of a profile's chunks. */
#include <string.h>

#include "report/reader/profile.h"

#include "include/units.h"

#define EACH_BYTE 0x0101010101010101U

enum { LEB_MORE = 0x80, LEB_BITS = 7 };

/* What is left of a record. After a read past its end, failed is set and reads give zeroes. */
struct bytes {
    const uint8_t *at, *end;
    bool failed;
};

static inline uint64_t take_number(struct bytes *bytes)
{
    uint64_t number = 0;

    for (unsigned shift = 0; shift < 64 && bytes->at < bytes->end; shift += LEB_BITS) {
        uint8_t byte = *bytes->at++;
        number |= (uint64_t)(byte & (LEB_MORE - 1)) << shift;
        if (!(byte & LEB_MORE))
            return number;
    }
    bytes->failed = true;
    return 0;
}

/* Each number has one byte without LEB_MORE, so eight bytes can be passed at a time. */
static void skip_numbers(struct bytes *bytes, uint64_t count)
{
    uint64_t word;

    for (; count >= sizeof word && (size_t)(bytes->end - bytes->at) >= sizeof word;
         bytes->at += sizeof word) {
        memcpy(&word, bytes->at, sizeof word);
        count -= (~word >> LEB_BITS & EACH_BYTE) * EACH_BYTE >> 56;
    }
    for (; count && bytes->at < bytes->end; bytes->at++)
        count -= *bytes->at < LEB_MORE;
    bytes->failed |= count != 0;
}

static void take_fixed(struct bytes *bytes, void *into, size_t size)
{
    if ((size_t)(bytes->end - bytes->at) < size) {
        bytes->failed = true;
        memset(into, 0, size);
        return;
    }
    memcpy(into, bytes->at, size);
    bytes->at += size;
}

static const char *take_text(struct bytes *bytes)
{
    const uint8_t *text = bytes->at, *nul = memchr(text, '\0', (size_t)(bytes->end - text));

    if (!nul) {
        bytes->failed = true;
        return "";
    }
    bytes->at = nul + 1;
    return (const char *)text;
}

static void take_cells(struct bytes *bytes, struct record *record)
{
    record->cells = (const void *)bytes->at;
    record->cell_count = (size_t)(bytes->end - bytes->at) / sizeof *record->cells;
}

static void take_sample(struct bytes *bytes, struct record_cursor *cursor, struct record *record)
{
    unsigned bits = *bytes->at++, event = bits & SAMPLE_EVENT_MASK;

    record->type = RECORD_SAMPLE;
    record->sample.event = event;
    record->sample.time = cursor->time += take_number(bytes) * NS_PER_US;
    record->sample.node = take_number(bytes);
    if (bits & SAMPLE_WEIGHT)
        cursor->weights[event] = take_number(bytes);
    record->sample.weight = cursor->weights[event];
    record->sample.frame_count = bits & SAMPLE_FRAMES ? take_number(bytes) : 0;
    record->sample.frames = bytes->at;
    bytes->failed |= record->sample.frame_count > UINT32_MAX;
    skip_numbers(bytes, 2 * record->sample.frame_count);
    record->sample.end = bytes->at;
}

static void take_body(struct bytes *body, struct record *record)
{
    switch (record->type) {
    case RECORD_INFO:
        record->info.key = take_text(body);
        record->info.value = take_text(body);
        break;
    case RECORD_EVENT:
        take_fixed(body, &record->event.fixed, sizeof record->event.fixed);
        record->event.name = take_text(body);
        record->event.pmu = take_text(body);
        record->event.unit = take_text(body);
        break;
    case RECORD_MODULE:
        take_fixed(body, &record->module.fixed, sizeof record->module.fixed);
        record->module.path = take_text(body);
        body->failed |= record->module.fixed.build_id_size > sizeof record->module.fixed.build_id;
        break;
    case RECORD_CODE:
        take_fixed(body, &record->code.fixed, sizeof record->code.fixed);
        record->code.name = take_text(body);
        break;
    case RECORD_CODE_PARENT:
        take_fixed(body, &record->code_parent, sizeof record->code_parent);
        break;
    case RECORD_THREAD:
        take_fixed(body, &record->thread, sizeof record->thread);
        take_cells(body, record);
        break;
    case RECORD_SCHED:
        take_fixed(body, &record->sched, sizeof record->sched);
        break;
    case RECORD_THROTTLING:
        take_fixed(body, &record->throttling, sizeof record->throttling);
        break;
    case RECORD_SWITCHES:
        record->switches.words = body->at;
        record->switches.count = (size_t)(body->end - body->at) / sizeof(uint64_t);
        break;
    case RECORD_REGION:
        take_fixed(body, &record->region.fixed, sizeof record->region.fixed);
        record->region.name = take_text(body);
        break;
    case RECORD_REGION_TOTALS:
        take_fixed(body, &record->region_totals, sizeof record->region_totals);
        take_cells(body, record);
        break;
    case RECORD_REGION_MISTAKE:
        take_fixed(body, &record->region_mistake, sizeof record->region_mistake);
        break;
    case RECORD_SNAPSHOT:
        take_fixed(body, &record->snapshot, sizeof record->snapshot);
        take_cells(body, record);
        break;
    default:
        break;
    }
}

static void take_record(struct bytes *bytes, struct record *record)
{
    struct format_record head;

    take_fixed(bytes, &head, sizeof head);
    if ((uintptr_t)bytes->at % FORMAT_ALIGN || head.size > (size_t)(bytes->end - bytes->at)) {
        bytes->failed = true;
        return;
    }
    struct bytes body = {bytes->at, bytes->at + head.size, bytes->failed};
    record->type = head.type;
    take_body(&body, record);
    bytes->at = body.end;
    bytes->failed = body.failed;
}

/* Returns RECORD_STREAM or RECORD_LOSS if the chunk calls for one, else RECORD_PAD. */
static unsigned enter_chunk(struct record_cursor *cursor)
{
    const struct profile_chunk *chunk = &cursor->profile->chunks.at[cursor->next_chunk++];

    cursor->at = cursor->profile->data + chunk->start;
    cursor->end = cursor->profile->data + chunk->end;
    if (cursor->next_chunk > 1 && chunk[-1].stream == chunk->stream)
        return chunk->after_damage ? RECORD_LOSS : RECORD_PAD;
    cursor->time = 0;
    memset(cursor->weights, 0, sizeof cursor->weights);
    return RECORD_STREAM;
}

/* Padding only ever aligns a record; a longer row of zeroes is a wiped block. */
static void take_padding(struct bytes *bytes, struct record *record)
{
    const uint8_t *start = bytes->at;

    while (bytes->at < bytes->end && *bytes->at == RECORD_PAD)
        bytes->at++;
    bytes->failed = bytes->at - start >= FORMAT_ALIGN;
    record->type = RECORD_PAD;
}

bool record_next(struct record_cursor *cursor, struct record *record)
{
    do {
        if (cursor->at == cursor->end) {
            if (cursor->next_chunk == cursor->profile->chunks.count)
                return false;
            record->type = enter_chunk(cursor);
            continue;
        }
        struct bytes bytes = {cursor->at, cursor->end, false};
        if (*bytes.at & RECORD_SAMPLE)
            take_sample(&bytes, cursor, record);
        else if (*bytes.at == RECORD_PAD)
            take_padding(&bytes, record);
        else
            take_record(&bytes, record);
        cursor->at = bytes.failed ? cursor->end : bytes.at;
        if (bytes.failed) {
            cursor->damaged = true;
            record->type = RECORD_LOSS;
        }
    } while (record->type == RECORD_PAD);
    return true;
}

void record_resume(struct record_cursor *cursor, const struct profile *profile,
                   const struct profile_chunk *piece)
{
    cursor->profile = profile;
    cursor->next_chunk = profile->chunks.count;
    cursor->at = profile->data + piece->start;
    cursor->end = profile->data + piece->end;
}

void record_next_frame(struct record *record, uint64_t *module, uint64_t *address)
{
    struct bytes bytes = {record->sample.frames, record->sample.end, false};

    *module = take_number(&bytes);
    *address = take_number(&bytes);
    record->sample.frames = bytes.at;
}
