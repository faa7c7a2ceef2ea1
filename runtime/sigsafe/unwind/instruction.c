#include "runtime/sigsafe/unwind/instruction.h"

#include <string.h>

enum { MAX_PREFIXES = 6, REX_B = 1, REX_X = 2, REX_R = 4, REX_W = 8 };

/* What follows each opcode:
 *   .  nothing           b  a byte           z  four bytes, or two after 66   w  two bytes
 *   m  operands          B  operands and b   Z  operands and z                a  eight bytes
 *   r  a register in it  q  r, and z or a    t  B or m, T  Z or m, by the rest of the opcode
 *   p  it is a prefix    ?  unknown          3  another byte, then m; 4, then B */
static const char forms[] = "mmmmbz??mmmmbz??"
                            "mmmmbz??mmmmbz??"
                            "mmmmbzp?mmmmbzp?"
                            "mmmmbzp?mmmmbzp?"
                            "????????????????"
                            "rrrrrrrrrrrrrrrr"
                            "???mppppzZbB????"
                            "bbbbbbbbbbbbbbbb"
                            "BZ?Bmmmmmmmmmmmm"
                            "..........?....."
                            "aaaa....bz......"
                            "bbbbbbbbqqqqqqqq"
                            "BBw.??BZ?.??????"
                            "mmmm???.mmmmmmmm"
                            "bbbb????zz?b????"
                            "p?pp?.tT......mm"
                            /* after 0f */
                            "?m???.???????m??"
                            "mmmmmmmmmmmmmmmm"
                            "????????mmmmmmmm"
                            "?.??????3?4?????"
                            "mmmmmmmmmmmmmmmm"
                            "mmmmmmmmmmmmmmmm"
                            "mmmmmmmmmmmmmmmm"
                            "BBBBmmm.????mmmm"
                            "zzzzzzzzzzzzzzzz"
                            "mmmmmmmmmmmmmmmm"
                            "??.mBm?????mBmmm"
                            "mm?m??mmm?Bmmmmm"
                            "mmBmBBBm........"
                            "mmmmmmmmmmmmmmmm"
                            "mmmmmmmmmmmmmmmm"
                            "mmmmmmmmmmmmmmm?";
static_assert(sizeof forms == 2 * INSTRUCTION_ESCAPED + 1, "a form for each opcode");

/* A signed number, of which at most four bytes are kept. */
static int32_t take(const uint8_t **at, size_t size)
{
    int32_t value = 0;
    memcpy(&value, *at, MIN(size, sizeof value));
    *at += size;
    return size == 1 ? (int8_t)value : value;
}

static uint8_t widen(unsigned number, unsigned rex, unsigned bit)
{
    return (uint8_t)((number & 7) | (rex & bit ? 8 : 0));
}

static void take_operands(const uint8_t **at, unsigned rex, struct instruction *instruction)
{
    unsigned byte = *(*at)++, mode = byte >> 6, place = byte & 7;
    instruction->reg = widen(byte >> 3, rex, REX_R);
    if (mode == 3) {
        instruction->direct = widen(place, rex, REX_B);
        return;
    }
    if (place == 4) {
        instruction->has_index = widen(**at >> 3, rex, REX_X) != 4;
        place = *(*at)++ & 7;
    }
    bool has_base = mode || place != 5;
    instruction->displacement = take(at, mode == 1 ? 1 : mode == 2 || !has_base ? 4 : 0);
    if (has_base && !instruction->has_index)
        instruction->base = widen(place, rex, REX_B);
}

static size_t immediate_size(char form, bool is_short, unsigned rex, unsigned rest)
{
    if ((form == 't' || form == 'T') && rest % 8 > 1)
        return 0;
    if (form == 'a' || (form == 'q' && rex & REX_W))
        return 8;
    if (strchr("zZqT", form))
        return is_short && !(rex & REX_W) ? 2 : 4;
    return form == 'w' ? 2 : strchr("bBt4", form) != nullptr;
}

bool instruction_read(const uint8_t *code, struct instruction *instruction)
{
    const uint8_t *at = code;
    bool is_short = false;
    while (forms[*at] == 'p' && at < code + MAX_PREFIXES)
        is_short |= *at++ == 0x66;
    unsigned rex = *at >> 4 == 4 ? *at++ : 0;
    uint16_t opcode = *at++;
    if (opcode == 0x0f)
        opcode = (uint16_t)(INSTRUCTION_ESCAPED + *at++);
    char form = forms[opcode];
    at += form == '3' || form == '4';

    *instruction = (struct instruction){.opcode = opcode,
                                        .reg = INSTRUCTION_NONE,
                                        .direct = INSTRUCTION_NONE,
                                        .base = INSTRUCTION_NONE};
    if (form == 'r' || form == 'q') {
        instruction->reg = widen(opcode, rex, REX_B);
        instruction->opcode = (uint16_t)align_down(opcode, 8);
    }
    if (strchr("mBZtT34", form))
        take_operands(&at, rex, instruction);
    instruction->immediate = take(&at, immediate_size(form, is_short, rex, instruction->reg));
    instruction->size = (uint8_t)(at - code);
    return form != '?' && form != 'p';
}
