#include "report/model/stored_names.h"

#include <inttypes.h>

#include "report/util/file.h"
#include "report/util/text.h"

static char *module_key(const struct module *module)
{
    char id[BUILD_ID_TEXT_SIZE];
    char *path = text_valid(module->id.path);

    binary_id_text(&module->id, id);
    char *key = memory_printf("%s %" PRIu64 " %" PRIu64 " %s", id, module->id.file_size,
                              module->id.file_mtime, path);
    free(path);
    return key;
}

static json_t *dump_location(const struct model *model, const struct location *location)
{
    const struct frame *frames = &model->frames.at[location->first_frame];
    const struct function *outer = &model->functions.at[frames->function];
    json_t *lines = json_array();

    for (size_t i = 0; i < location->frame_count && (frames->file || location->frame_count > 1);
         i++)
        json_array_append_new(
            lines, json_pack("[s?s?I]", i ? model->functions.at[frames[i].function].name : nullptr,
                             frames[i].file, (json_int_t)frames[i].line));
    return json_pack("[IIIs?o]", (json_int_t)location->address, (json_int_t)location->start,
                     (json_int_t)location->size,
                     outer->kind == FUNCTION_NAMED ? outer->name : nullptr, lines);
}

static json_t *dump_range(const struct model *model, const struct location *location)
{
    const struct function *function =
        &model->functions.at[model->frames.at[location->first_frame].function];

    return json_pack("[IIs?]", (json_int_t)location->start, (json_int_t)location->size,
                     function->kind == FUNCTION_NAMED ? function->name : nullptr);
}

static bool is_first_in_range(struct map *seen, const struct location *location)
{
    uint32_t count = seen->count;

    return location->size &&
           map_intern(seen, (uint64_t)location->module << 48 ^ location->start, count) == count;
}

static char *dump(const struct model *model, bool by_range)
{
    struct map seen = {};
    json_t *stored = json_object();
    json_t **places = memory_zeroed(model->modules.count, sizeof(json_t *));

    VEC_EACH (location, &model->locations) {
        const struct module *module = &model->modules.at[location->module];
        if (!module->named || (by_range && !is_first_in_range(&seen, location)))
            continue;
        if (!places[location->module]) {
            char *key = module_key(module);
            places[location->module] = json_array();
            json_object_set(stored, key, places[location->module]);
            free(key);
        }
        json_array_append_new(places[location->module], by_range ? dump_range(model, location)
                                                                 : dump_location(model, location));
    }

    char *text = by_range && !seen.count ? nullptr : json_dumps(stored, JSON_COMPACT);
    map_free(&seen);
    for (size_t i = 0; i < model->modules.count; i++)
        json_decref(places[i]);
    free(places);
    json_decref(stored);
    return text;
}

char *stored_names_dump(const struct model *model)
{
    return dump(model, false);
}

char *stored_names_dump_ranges(const struct model *model)
{
    return dump(model, true);
}

static uint64_t number_at(const json_t *array, size_t index)
{
    return (uint64_t)json_integer_value(json_array_get(array, index));
}

static const char *text_at(const json_t *array, size_t index)
{
    return json_string_value(json_array_get(array, index));
}

static void fill_place(struct place *place, const json_t *stored)
{
    const json_t *lines = json_array_get(stored, 4);

    place->start = number_at(stored, 1);
    place->size = number_at(stored, 2);
    place->name = text_at(stored, 3);
    place->lines.count = 0;
    for (size_t i = 0; i < json_array_size(lines) && i < NAMES_MAX_NESTING; i++) {
        const json_t *line = json_array_get(lines, i);
        if (!i || text_at(line, 0))
            VEC_PUSH(&place->lines, (struct source_line){text_at(line, 0), text_at(line, 1),
                                                         (uint32_t)number_at(line, 2)});
    }
}

/* Takes over own, which may be nullptr. */
static void join(json_t *all, json_t *own)
{
    json_t *places;
    const char *key;

    json_object_foreach(own, key, places)
    {
        if (json_array_extend(json_object_get(all, key), places) != 0)
            json_object_set(all, key, places);
    }
    json_decref(own);
}

json_t *stored_names_load(const struct recording *recording)
{
    json_t *all = json_object();

    VEC_EACH (text, &recording->names)
        join(all, json_loads(*text, 0, nullptr));
    return all;
}

json_t *stored_names_load_ranges(const struct recording *recording)
{
    json_t *all = json_object();

    VEC_EACH (path, &recording->kept_names) {
        struct stat status;
        int fd = file_open_regular(*path, &status);
        FILE *file = fd >= 0 ? fdopen(fd, "r") : nullptr;
        if (file) {
            join(all, json_loadf(file, 0, nullptr));
            fclose(file);
        }
    }
    return all;
}

static const json_t *list_of(const json_t *stored, const struct module *module)
{
    char *key = module_key(module);
    const json_t *list = json_object_get(stored, key);

    free(key);
    return list;
}

bool stored_names_find(const json_t *stored, const struct module *module, struct names *names)
{
    const json_t *places = list_of(stored, module);

    for (size_t i = 0; i < json_array_size(places); i++) {
        const json_t *place = json_array_get(places, i);
        size_t at = names_first_from(names, number_at(place, 0));
        if (at < names->places.count && names->places.at[at].address == number_at(place, 0))
            fill_place(&names->places.at[at], place);
    }
    return places != nullptr;
}

static void fill_range(struct names *names, const json_t *range)
{
    uint64_t start = number_at(range, 0), size = number_at(range, 1);
    const char *name = text_at(range, 2) ? pool_text(&names->texts, text_at(range, 2)) : nullptr;

    for (size_t at = names_first_from(names, start);
         at < names->places.count && names->places.at[at].address - start < size; at++) {
        struct place *place = &names->places.at[at];
        place->start = start;
        place->size = size;
        place->name = name;
    }
}

bool stored_names_find_ranges(const json_t *stored, const struct module *module,
                              struct names *names)
{
    const json_t *ranges = list_of(stored, module);

    for (size_t i = 0; i < json_array_size(ranges); i++)
        fill_range(names, json_array_get(ranges, i));
    return ranges != nullptr;
}
