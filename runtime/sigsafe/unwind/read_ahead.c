#include "runtime/sigsafe/unwind/read_ahead.h"

#include "runtime/sigsafe/unwind/instruction.h"

enum { WORD = 8, MAX_STEPS = 16384, MAX_WAITING = 256, SEEN_BITS = 12 };
enum { RSP = 4, RBP = 5 };

enum opcode {
    PUSH = 0x50,
    POP = 0x58,
    PUSH_WORD = 0x68,
    PUSH_BYTE = 0x6a,
    BRANCH = 0x70,
    WITH_WORD = 0x81, /* the rest of the opcode is one of the next enum */
    WITH_BYTE = 0x83,
    SUBTRACT_REGISTER = 0x29,
    STORE = 0x89,
    LOAD = 0x8b,
    LOAD_ADDRESS = 0x8d,
    RETURN = 0xc3,
    LEAVE = 0xc9,
    CALL = 0xe8,
    JUMP = 0xe9,
    JUMP_SHORT = 0xeb,
    INDIRECT = 0xff,
    BRANCH_FAR = INSTRUCTION_ESCAPED + 0x80,
};
enum { ADD = 0, SUBTRACT = 5, COMPARE = 7 };
enum { INDIRECT_CALL = 2, INDIRECT_JUMP = 4, INDIRECT_PUSH = 6 };

/* Each place is in terms of sp and fp at the start. */
struct path {
    uintptr_t at;
    struct place sp, fp;
    struct place slot, pushed; /* where this path has itself saved fp, and what that was */
    struct place call;         /* the highest sp at which it has made a call */
    bool has_popped;           /* since its last branch */
};

struct search {
    struct path waiting[MAX_WAITING];
    uint32_t seen[1 << SEEN_BITS]; /* the branches and jumps already followed */
    size_t waiting_count, seen_count;
    bool has_met_switch;
    bool guesses; /* the cases of a switch, which no branch leads to, may lie past any jump */
    struct rule rule;
};

enum outcome { GOES_ON, LEADS_NOWHERE, RETURNS };

static const struct place unknown = {.base = BASE_UNKNOWN}, first_fp = {.base = ARCH_FP};

static bool is_at_or_above(struct place one, struct place other)
{
    return one.base == other.base && one.offset >= other.offset;
}

static struct place plus(struct place place, int64_t offset)
{
    offset += place.offset;
    if (place.load || place.base == BASE_UNKNOWN || offset != (int32_t)offset)
        return unknown;
    return (struct place){.base = place.base, .offset = (int32_t)offset};
}

static struct place value_of(const struct path *path, unsigned number)
{
    return number == RSP ? path->sp : number == RBP ? path->fp : unknown;
}

static void push(struct path *path, unsigned number)
{
    if (number == RBP && !is_at_or_above(path->slot, path->sp)) {
        path->slot = plus(path->sp, -WORD);
        path->pushed = path->fp;
    }
    path->sp = plus(path->sp, -WORD);
}

static void call(struct path *path)
{
    if (path->sp.base != BASE_UNKNOWN && !is_at_or_above(path->call, path->sp))
        path->call = path->sp;
}

static void pop(struct path *path, unsigned number)
{
    bool is_own = is_at_or_above(path->slot, path->sp) && path->slot.offset == path->sp.offset;
    if (number == RBP)
        path->fp = is_own ? path->pushed : (struct place){path->sp.offset, path->sp.base, true};
    if (is_own)
        path->slot = unknown;
    path->sp = plus(path->sp, WORD);
    path->has_popped = true;
}

static void calculate(struct path *path, const struct instruction *next)
{
    if (next->direct != RSP || next->reg == COMPARE)
        return;
    int64_t change = next->reg == ADD ? next->immediate : -(int64_t)next->immediate;
    path->sp = next->reg == ADD || next->reg == SUBTRACT ? plus(path->sp, change) : unknown;
    path->has_popped = change > 0;
}

/* Other changes to rbp are undone before the function returns. */
static void assign(struct path *path, unsigned number, struct place value)
{
    if (number == RSP)
        path->sp = value;
    if (number == RBP && value.base != BASE_UNKNOWN)
        path->fp = value;
}

/* A function that makes a call nearly always has a frame. If none is left to take down, the call
 * probably never returns, and the path has run on into the next function. */
static enum outcome leave(struct search *search, const struct path *path)
{
    if (path->sp.base == BASE_UNKNOWN || (path->sp.base == ARCH_SP && path->sp.offset < 0) ||
        is_at_or_above(path->call, path->sp))
        return LEADS_NOWHERE;
    search->rule = (struct rule){.kind = RULE_GENERAL,
                                 .sp = plus(path->sp, WORD),
                                 .pc = {.base = BASE_CALLER_SP, .offset = -WORD, .load = true},
                                 .fp = path->fp.load ? path->fp : first_fp,
                                 .aux = {.base = ARCH_AUX}};
    return RETURNS;
}

static bool is_new(struct search *search, uintptr_t address)
{
    size_t slot = hash_to_bits(address, SEEN_BITS);
    while (search->seen[slot] && search->seen[slot] != (uint32_t)address)
        slot = (slot + 1) % COUNT_OF(search->seen);
    if (search->seen[slot] || search->seen_count == COUNT_OF(search->seen) / 2)
        return false;
    search->seen[slot] = (uint32_t)address;
    search->seen_count++;
    return true;
}

/* The way forward comes first, as a return is mostly ahead. */
static enum outcome branch(struct search *search, struct path *path, int32_t distance, bool is_sure)
{
    if (!is_new(search, path->at))
        return LEADS_NOWHERE;
    bool has_other = !is_sure || (search->guesses && !path->has_popped);
    path->has_popped = false;
    struct path other = *path;
    (is_sure || distance > 0 ? path : &other)->at += (uintptr_t)(intptr_t)distance;
    if (is_sure)
        call(&other); /* in case that is the next function */
    if (has_other && search->waiting_count < MAX_WAITING)
        search->waiting[search->waiting_count++] = other;
    return GOES_ON;
}

static enum outcome go_indirectly(struct search *search, struct path *path,
                                  const struct instruction *next)
{
    if (next->reg == INDIRECT_CALL)
        call(path);
    if (next->reg == INDIRECT_PUSH)
        push(path, INSTRUCTION_NONE);
    /* A switch jumps through a register or a table. The case that follows will do for any other. */
    bool may_switch = next->direct != INSTRUCTION_NONE || next->has_index;
    bool leaves = next->reg == INDIRECT_JUMP && (path->has_popped || !may_switch);
    search->has_met_switch |= next->reg == INDIRECT_JUMP && !leaves;
    return leaves ? leave(search, path) : GOES_ON;
}

static enum outcome follow(struct search *search, struct path *path, const struct instruction *next)
{
    unsigned group = (unsigned)align_down(next->opcode, 16);
    switch (group == BRANCH || group == BRANCH_FAR ? BRANCH : next->opcode) {
    case RETURN:
        return leave(search, path);
    case BRANCH:
        return branch(search, path, next->immediate, false);
    case JUMP:
    case JUMP_SHORT:
        return branch(search, path, next->immediate, true);
    case INDIRECT:
        return go_indirectly(search, path, next);
    case CALL:
        call(path);
        break;
    case PUSH:
    case PUSH_WORD:
    case PUSH_BYTE:
        push(path, next->reg);
        break;
    case POP:
        pop(path, next->reg);
        break;
    case LEAVE:
        assign(path, RSP, plus(path->fp, 0));
        pop(path, RBP);
        break;
    case WITH_WORD:
    case WITH_BYTE:
        calculate(path, next);
        break;
    case SUBTRACT_REGISTER:
        assign(path, next->direct, unknown);
        break;
    case STORE:
        assign(path, next->direct, plus(value_of(path, next->reg), 0));
        break;
    case LOAD:
        assign(path, next->reg, plus(value_of(path, next->direct), 0));
        break;
    case LOAD_ADDRESS:
        assign(path, next->reg, plus(value_of(path, next->base), next->displacement));
        break;
    default:
        break;
    }
    return GOES_ON;
}

static enum outcome take_step(struct search *search, struct path *path, struct range code)
{
    uint8_t bytes[INSTRUCTION_MAX_READ] = {};
    struct instruction next;
    if (!range_holds(code, path->at, 1))
        return LEADS_NOWHERE;
    memcpy(bytes, as_pointer(path->at), MIN(sizeof bytes, code.end - path->at));
    if (!instruction_read(bytes, &next))
        return LEADS_NOWHERE;
    path->at += next.size;
    return follow(search, path, &next);
}

static void explore(struct search *search, struct range code, uintptr_t address, bool guesses)
{
    search->waiting_count = search->seen_count = 0;
    search->has_met_switch = false;
    search->guesses = guesses;
    memset(search->seen, 0, sizeof search->seen);
    search->rule = (struct rule){.kind = RULE_NO_TABLE};
    struct path path = {address, {.base = ARCH_SP}, first_fp, unknown, unknown, unknown, false};
    for (int step = 0; step < MAX_STEPS; step++) {
        enum outcome outcome = take_step(search, &path, code);
        if (outcome == RETURNS || (outcome == LEADS_NOWHERE && !search->waiting_count))
            break;
        if (outcome == LEADS_NOWHERE)
            path = search->waiting[--search->waiting_count];
    }
}

struct rule read_ahead(struct range code, uintptr_t address)
{
    static struct search search;
    explore(&search, code, address, false);
    if (search.rule.kind == RULE_NO_TABLE && search.has_met_switch)
        explore(&search, code, address, true);
    return search.rule;
}
