#include "report/symbols/disassembly.h"

#include <capstone/capstone.h>
#include <dlfcn.h>
#include <elf.h>
#include <stdio.h>
#include <string.h>

#define TEXT_OF(number) #number
#define LIBRARY(major) "libcapstone.so." TEXT_OF(major)

enum { ARM_SIZE = 4, VEX2 = 0xc5, VEX3 = 0xc4, EVEX = 0x62 };

static struct {
    typeof(&cs_open) open;
    typeof(&cs_option) option;
    typeof(&cs_malloc) malloc;
    typeof(&cs_disasm_iter) disasm_iter;
    typeof(&cs_free) free;
    typeof(&cs_close) close;
} capstone;

/* Linking it would make every command relocate its tables at start-up. */
static bool load_capstone(void)
{
    void *library = dlopen(LIBRARY(CS_API_MAJOR), RTLD_NOW);

#define LOAD(name) (capstone.name = (typeof(capstone.name))dlsym(library, "cs_" #name))
    return library && LOAD(open) && LOAD(option) && LOAD(malloc) && LOAD(disasm_iter) &&
           LOAD(free) && LOAD(close);
}

/* Capstone lacks much of AVX-512, which libc's string functions use. Knowing the length of such an
 * instruction keeps the ones after it right. Returns 1 for anything else. */
static size_t vector_length(const uint8_t *bytes, size_t size)
{
    uint8_t padded[8] = {};

    memcpy(padded, bytes, size < sizeof padded ? size : sizeof padded);

    size_t prefix = *padded == EVEX ? 4 : *padded == VEX3 ? 3 : *padded == VEX2 ? 2 : 0;
    unsigned map = *padded == VEX2 ? 1 : padded[1] & 7;
    unsigned opcode = padded[prefix], mode = padded[prefix + 1] >> 6, base = padded[prefix + 1] & 7;
    bool indexed = mode != 3 && base == 4;
    bool no_base = mode == 0 && (indexed ? padded[prefix + 2] & 7 : base) == 5;
    size_t displacement = mode == 1 ? 1 : mode == 2 || no_base ? 4 : 0;
    bool immediate =
        map == 3 || (map == 1 && ((opcode >= 0x70 && opcode <= 0x73) || opcode == 0xc2 ||
                                  (opcode >= 0xc4 && opcode <= 0xc6)));

    return prefix ? prefix + 2 + indexed + displacement + immediate : 1;
}

static struct instruction undecoded(struct code *code)
{
    size_t size = code->machine == EM_AARCH64 ? ARM_SIZE : vector_length(code->bytes, code->size);
    struct instruction instruction = {.address = code->address, .text = ".byte   "};
    char *end = strchr(instruction.text, '\0');

    instruction.size = (uint8_t)(size < code->size ? size : code->size);
    for (size_t i = 0; i < instruction.size; i++)
        end += snprintf(end, sizeof ", 0xff", "%s0x%02x", i ? ", " : "", code->bytes[i]);
    code->bytes += instruction.size;
    code->address += instruction.size;
    code->size -= instruction.size;
    return instruction;
}

static uint64_t target_of(const cs_insn *decoded, unsigned machine)
{
    const cs_detail *detail = decoded->detail;

    if (!memchr(detail->groups, CS_GRP_BRANCH_RELATIVE, detail->groups_count))
        return 0;
    if (machine == EM_X86_64)
        return (uint64_t)detail->x86.operands[0].imm;
    /* Capstone counts aarch64's branches through a register as relative too. */
    for (size_t i = detail->arm64.op_count; i-- > 0;)
        if (detail->arm64.operands[i].type == ARM64_OP_IMM)
            return (uint64_t)detail->arm64.operands[i].imm;
    return 0;
}

static struct instruction described(const cs_insn *decoded, unsigned machine)
{
    struct instruction instruction = {decoded->address, target_of(decoded, machine),
                                      (uint8_t)decoded->size, ""};

    snprintf(instruction.text, sizeof instruction.text, "%-*.24s%s%.80s", *decoded->op_str ? 7 : 0,
             decoded->mnemonic, *decoded->op_str ? " " : "", decoded->op_str);
    return instruction;
}

const char *disassemble(struct instructions *list, struct code code, bool intel)
{
    bool x86 = code.machine == EM_X86_64;
    csh handle;

    if (!x86 && code.machine != EM_AARCH64)
        return "it is neither x86-64 nor aarch64 code";
    if (!load_capstone())
        return "cannot load " LIBRARY(CS_API_MAJOR) "; install capstone";
    if (capstone.open(x86 ? CS_ARCH_X86 : CS_ARCH_ARM64, x86 ? CS_MODE_64 : CS_MODE_ARM, &handle))
        return "this build of capstone lacks its architecture; install a full one";
    capstone.option(handle, CS_OPT_DETAIL, CS_OPT_ON);
    if (x86)
        capstone.option(handle, CS_OPT_SYNTAX, intel ? CS_OPT_SYNTAX_INTEL : CS_OPT_SYNTAX_ATT);

    cs_insn *decoded = capstone.malloc(handle);
    while (code.size) {
        struct code next = code;
        bool known = decoded &&
                     capstone.disasm_iter(handle, &next.bytes, &next.size, &next.address, decoded);
        /* Capstone also misjudges the length of some that it half knows. */
        if (known && x86 && *code.bytes == EVEX)
            known = decoded->size == vector_length(code.bytes, code.size);
        VEC_PUSH(list, known ? described(decoded, code.machine) : undecoded(&code));
        code = known ? next : code;
    }
    if (decoded)
        capstone.free(decoded, 1);
    capstone.close(&handle);
    return nullptr;
}
