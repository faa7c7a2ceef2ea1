/* Whatever a ring holds, the decoder stays inside it and inside its record, and comes to an end. */
#include <stdlib.h>
#include <string.h>

#include "runtime/sigsafe/sample/ring.h"

enum { WORDS = 512 };

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
    static uint64_t data[WORDS];
    struct {
        uint16_t tail, excess, sample_type;
    } start;
    if (size < sizeof start || size > sizeof start + sizeof data)
        return 0;
    memcpy(&start, input, sizeof start);
    size -= sizeof start;
    memset(data, 0, sizeof data);
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)data)[(start.tail * sizeof *data + i) % sizeof data] = input[sizeof start + i];

    struct perf_event_mmap_page control = {.data_tail = start.tail * sizeof *data};
    control.data_head = control.data_tail + size + start.excess;
    struct ring ring = {&control, data, WORDS, start.sample_type, 0, 0};
    struct ring_record record;
    for (size_t taken = 0; ring_take(&ring, &record); taken++)
        if (taken == WORDS ||
            (record.type == RING_SAMPLE &&
             (record.kernel_depth > RING_MAX_KERNEL_FRAMES || record.call_depth > RING_MAX_CALLS)))
            abort();
    if (!ring_is_empty(&ring))
        abort();
    return 0;
}
