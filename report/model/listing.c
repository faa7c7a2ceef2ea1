#include "report/model/listing.h"

#include <sys/stat.h>

#include "report/model/store.h"

static int by_address(const void *left, const void *right)
{
    return ORDER(((const struct listing_line *)left)->instruction.address,
                 ((const struct listing_line *)right)->instruction.address);
}

static int place_by_address(const void *left, const void *right)
{
    return ORDER(((const struct place *)left)->address, ((const struct place *)right)->address);
}

/* A caller's address is inside its call instruction, not at the start of it. */
static int against_line(const void *key, const void *element)
{
    uint64_t address = *(const uint64_t *)key;
    const struct instruction *instruction = &((const struct listing_line *)element)->instruction;

    return address < instruction->address ? -1
                                          : address - instruction->address >= instruction->size;
}

static struct listing_line *line_at(const struct listing *listing, uint64_t address)
{
    return bsearch(&address, listing->lines.at, listing->lines.count, sizeof *listing->lines.at,
                   against_line);
}

static const char *read_code(struct listing *listing, const struct module *module,
                             const struct body *body, const struct listing_options *options)
{
    struct instructions instructions = {0};
    struct code code = {.address = body->start};
    struct binary binary;
    struct stat status;
    GElf_Ehdr header;

    if (module->id.kind != BINARY_FILE && module->id.kind != BINARY_VDSO)
        return "its code is in no file";

    const char *problem = binary_open(&binary, &module->id, options->symfs);
    if (problem)
        return problem;
    code.bytes = binary_bytes(binary.elf, body->start, &code.size);
    if (body->size && code.bytes && code.size >= body->size && gelf_getehdr(binary.elf, &header)) {
        code.machine = header.e_machine;
        code.size = body->size;
        problem = disassemble(&instructions, code, options->intel);
    } else {
        problem = "neither a symbol nor an unwind table says where it begins and ends";
    }
    if (binary.fd >= 0 && fstat(binary.fd, &status) == 0)
        listing->built = status.st_mtime;
    VEC_EACH (instruction, &instructions)
        VEC_PUSH(&listing->lines, (struct listing_line){.instruction = *instruction});
    free(instructions.at);
    binary_close(&binary);
    return problem;
}

static const struct place *place_at(const struct names *names, uint64_t address)
{
    return &names->places.at[names_first_from(names, address)];
}

static void name_lines(struct listing *listing, const struct model *model, uint32_t module,
                       const char *symfs)
{
    struct name_source *kept =
        module < model->store->sources.count ? &model->store->sources.at[module] : NULL;
    struct names *names = &listing->names;
    struct map outside = {0};

    VEC_EACH (line, &listing->lines) {
        uint64_t target = line->instruction.target;
        struct listing_line *reached = target ? line_at(listing, target) : NULL;
        uint32_t fresh = outside.count;
        VEC_PUSH(&names->places, (struct place){.address = line->instruction.address});
        if (reached)
            reached->jumped_to = true;
        else if (target && map_intern(&outside, target, fresh) == fresh)
            VEC_PUSH(&names->places, (struct place){.address = target});
    }
    map_free(&outside);
    VEC_SORT(&names->places, place_by_address);
    names_find(names, &model->modules.at[module].id,
               &(struct name_search){symfs, .source = true, .lines = true, .kept = kept});
    VEC_EACH (line, &listing->lines) {
        const struct place *place = place_at(names, line->instruction.address);
        uint64_t target = line->instruction.target;
        if (place->lines.count)
            line->source = place->lines.at[place->lines.count - 1];
        if (target && !line_at(listing, target))
            line->target = place_at(names, target);
    }
}

/* The model has lines for the sampled addresses even without the binary, as from a pack. */
static struct listing_line bare_line(const struct model *model, const struct location *location)
{
    const struct frame *frame =
        &model->frames.at[location->first_frame + location->frame_count - 1];
    const struct function *function = &model->functions.at[frame->function];

    return (struct listing_line){
        .instruction = {.address = location->address, .size = 1},
        .source = {function->inlined ? function->name : NULL, frame->file, frame->line},
    };
}

void listing_build(struct listing *listing, const struct model *model, const struct bodies *bodies,
                   const struct body *body, const struct listing_options *options)
{
    const struct module *module = &model->modules.at[body->module];

    *listing = (struct listing){0};
    listing->problem = read_code(listing, module, body, options);
    if (!listing->problem)
        name_lines(listing, model, body->module, options->symfs);
    for (size_t i = 0; i < model->locations.count; i++) {
        const struct weight *weight = &bodies->weights[i];
        if (bodies->of_location[i] != body->number || !weight->total)
            continue;
        if (listing->problem)
            VEC_PUSH(&listing->lines, bare_line(model, &model->locations.at[i]));

        struct listing_line *line = listing->problem
                                        ? &listing->lines.at[listing->lines.count - 1]
                                        : line_at(listing, model->locations.at[i].address);
        if (line)
            weight_add(&line->weight, weight);
    }
    VEC_SORT(&listing->lines, by_address);
}

void listing_free(struct listing *listing)
{
    free(listing->lines.at);
    names_free(&listing->names);
}
