#include "report/model/listing.h"

#include <sys/stat.h>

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
    if (!listing->lines.count)
        return nullptr;
    return bsearch(&address, listing->lines.at, listing->lines.count, sizeof *listing->lines.at,
                   against_line);
}

static const char *read_code(struct listing *listing, const struct module *module,
                             const struct body *body, const struct listing_options *options)
{
    struct instructions instructions = {};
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

static bool has_code_in(const struct listing *listing, uint32_t module)
{
    return !listing->problem && listing->body->module == module;
}

static void add_place(struct names *names, struct map *seen, uint64_t address)
{
    uint32_t fresh = seen->count;

    if (map_intern(seen, address, fresh) == fresh)
        VEC_PUSH(&names->places, (struct place){.address = address});
}

static void add_places(struct names *names, struct map *seen, const struct listing *listing)
{
    VEC_EACH (line, &listing->lines) {
        uint64_t target = line->instruction.target;
        struct listing_line *reached = target ? line_at(listing, target) : nullptr;
        add_place(names, seen, line->instruction.address);
        if (reached)
            reached->jumped_to = true;
        else if (target)
            add_place(names, seen, target);
    }
}

static void take_names(const struct listing *listing, const struct names *names)
{
    VEC_EACH (line, &listing->lines) {
        const struct place *place = place_at(names, line->instruction.address);
        uint64_t target = line->instruction.target;
        if (place->lines.count)
            line->source = place->lines.at[place->lines.count - 1];
        if (target && !line_at(listing, target))
            line->target = place_at(names, target);
    }
}

static void name_lines(struct listings *listings, const struct model *model, uint32_t module,
                       const char *symfs)
{
    struct names names = {};
    struct map seen = {};

    VEC_EACH (listing, &listings->list)
        if (has_code_in(listing, module))
            add_places(&names, &seen, listing);
    map_free(&seen);
    VEC_SORT(&names.places, place_by_address);
    names_find(&names, &model->modules.at[module].id,
               &(struct name_search){symfs, .source = true, .lines = true});
    VEC_EACH (listing, &listings->list)
        if (has_code_in(listing, module))
            take_names(listing, &names);
    VEC_PUSH(&listings->names, names);
}

/* The model has lines for the sampled addresses even without the binary, as from a pack. */
static struct listing_line bare_line(const struct model *model, const struct location *location)
{
    const struct frame *frame =
        &model->frames.at[location->first_frame + location->frame_count - 1];
    const struct function *function = &model->functions.at[frame->function];

    return (struct listing_line){
        .instruction = {.address = location->address, .size = 1},
        .source = {function->inlined ? function->name : nullptr, frame->file, frame->line},
    };
}

static void add_weight(struct listing *listing, const struct model *model,
                       const struct location *location, const struct weight *weight)
{
    if (listing->problem)
        VEC_PUSH(&listing->lines, bare_line(model, location));

    struct listing_line *line = listing->problem ? &listing->lines.at[listing->lines.count - 1]
                                                 : line_at(listing, location->address);
    if (line)
        weight_add(&line->weight, weight);
}

void listings_build(struct listings *listings, const struct model *model,
                    const struct bodies *bodies, size_t first, size_t count,
                    const struct listing_options *options)
{
    struct map places = {}, modules = {};

    *listings = (struct listings){};
    for (uint32_t i = 0; i < count; i++) {
        struct listing listing = {.body = &bodies->list.at[first + i]};
        listing.problem =
            read_code(&listing, &model->modules.at[listing.body->module], listing.body, options);
        VEC_PUSH(&listings->list, listing);
        map_intern(&places, listing.body->number, i);
    }
    VEC_EACH (listing, &listings->list) {
        uint32_t module = listing->body->module, fresh = modules.count;
        if (!listing->problem && map_intern(&modules, module, fresh) == fresh)
            name_lines(listings, model, module, options->symfs);
    }
    for (size_t i = 0; i < model->locations.count; i++) {
        uint32_t place =
            bodies->weights[i].total ? map_find(&places, bodies->of_location[i]) : NO_INDEX;
        if (place < listings->list.count)
            add_weight(&listings->list.at[place], model, &model->locations.at[i],
                       &bodies->weights[i]);
    }
    VEC_EACH (listing, &listings->list)
        if (listing->problem)
            VEC_SORT(&listing->lines, by_address);
    map_free(&places);
    map_free(&modules);
}

void listings_free(struct listings *listings)
{
    VEC_EACH (listing, &listings->list)
        free(listing->lines.at);
    VEC_EACH (names, &listings->names)
        names_free(names);
    free(listings->list.at);
    free(listings->names.at);
}
