#include "runtime/sigsafe/jit/letters.h"

#include "runtime/sigsafe/jit/code_reader.h"

enum { HIGH_HALF = 0xd800, LOW_HALF = 0xdc00, HALF_BITS = 10, PAST_UNICODE = 0x110000 };

static bool is_half(uint32_t letter, uint32_t half)
{
    return (letter - half) >> HALF_BITS == 0;
}

static void add_letter(struct text *text, uint32_t letter)
{
    static const uint8_t firsts[] = {0, 0xc0, 0xe0, 0xf0};
    char bytes[5] = {};
    if (letter >= PAST_UNICODE || is_half(letter, HIGH_HALF) || is_half(letter, LOW_HALF))
        letter = '?';
    int more = (letter >= 0x80) + (letter >= 0x800) + (letter >= 0x10000);
    for (int i = more; i > 0; i--, letter >>= 6)
        bytes[i] = (char)(0x80 | (letter & 0x3f));
    bytes[0] = (char)(firsts[more] | letter);
    text_add(text, bytes);
}

void letters_add(struct peek *peek, struct letters letters, struct text *text)
{
    uint32_t all[CODE_NAME_MAX];
    size_t count = MIN(letters.count, COUNT_OF(all)), width = letters.width;
    if (!count || !peek_bytes(peek, letters.address, all, count * width))
        return;
    for (size_t i = 0; i < count; i++) {
        uint32_t letter = letter_at(all, width, i);
        if (is_half(letter, HIGH_HALF) && i + 1 < count &&
            is_half(letter_at(all, width, i + 1), LOW_HALF))
            letter = 0x10000 + ((letter - HIGH_HALF) << HALF_BITS) + letter_at(all, width, ++i) -
                     LOW_HALF;
        add_letter(text, letter);
    }
}
