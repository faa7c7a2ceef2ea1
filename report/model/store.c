/* Keeps one copy of each string, module, location and stack. */
#include "report/model/store.h"

#include <string.h>

#include "report/util/text.h"

const char *store_text(struct model *model, const char *bytes)
{
    char *valid = text_valid(bytes);
    const char *text = pool_text(&model->store->texts, valid);

    free(valid);
    return text;
}

void store_line(struct model *model, struct text_list *list, const char *line)
{
    const char *text = store_text(model, line);
    const void *key[] = {list, text};
    size_t fresh = model->store->listed.entries.count;

    if (pool_number(&model->store->listed, key, sizeof key) == fresh)
        VEC_PUSH(list, text);
}

void store_note(struct model *model, char *line)
{
    store_line(model, &model->notes, line);
    free(line);
}

uint32_t store_module(struct model *model, const struct module *module)
{
    const struct binary_id *id = &module->id;
    uint64_t key[] = {0,
                      0,
                      0,
                      0,
                      id->kind,
                      (uintptr_t)module->name,
                      (uintptr_t)pool_text(&model->store->texts, id->path),
                      id->file_size,
                      id->file_mtime};

    memcpy(key, id->build_id, id->build_id_size);
    uint32_t index = pool_number(&model->store->module_keys, key, sizeof key);
    if (index == model->modules.count) {
        VEC_PUSH(&model->modules, *module);
        VEC_PUSH(&model->store->addresses, (struct map){});
    }
    return index;
}

uint32_t store_location(struct model *model, uint32_t module, uint64_t address)
{
    uint32_t fresh = (uint32_t)model->locations.count;
    uint32_t index = map_intern(&model->store->addresses.at[module], address, fresh);

    if (index == fresh)
        VEC_PUSH(&model->locations, (struct location){.address = address, .module = module});
    return index;
}

/* Most nodes have one child at most, which came with them. Returns that, or 0. */
static uint32_t child_next_to(const struct model *model, uint32_t parent)
{
    return parent + 1 < model->nodes.count && model->nodes.at[parent + 1].parent == parent
               ? parent + 1
               : 0;
}

static uint32_t child_of(struct model *model, uint32_t parent, uint32_t location)
{
    if (parent && model->nodes.at[parent].location == model->store->shim_location)
        parent = model->nodes.at[parent].parent;

    struct node node = model->nodes.at[parent];
    if (node.depth == MODEL_MAX_DEPTH || model->filter.locations_only)
        return parent;

    uint32_t fresh = (uint32_t)model->nodes.count, child = parent + 1;
    if (child != fresh &&
        (!child_next_to(model, parent) || model->nodes.at[child].location != location))
        child = map_intern(&model->store->children, map_pair(parent, location), fresh);
    if (child == fresh) {
        const struct location *place = &model->locations.at[location];
        if (!parent && place->module == MODEL_MODULE_MARKS && place->address < MODEL_CUTS)
            node.cut = (uint8_t)(place->address + 1);
        VEC_PUSH(&model->nodes, (struct node){.parent = parent,
                                              .location = location,
                                              .depth = (uint16_t)(node.depth + 1),
                                              .cut = node.cut});
    }
    return child;
}

uint32_t store_frame(struct model *model, uint32_t parent, uint32_t module, uint64_t address)
{
    uint32_t next = child_next_to(model, parent);
    const struct location *known = &model->locations.at[model->nodes.at[next].location];

    if (next && known->address == address && known->module == module)
        return next;

    const struct module *owner = &model->modules.at[module];
    bool in_kernel =
        owner->id.kind == BINARY_KERNEL || (module == MODEL_MODULE_MARKS && address == MARK_KERNEL);

    if (owner->flags & MODULE_SHIM)
        return child_of(model, parent, model->store->shim_location);
    if (!in_kernel || !model->filter.hide_kernel)
        return child_of(model, parent, store_location(model, module, address));
    /* With no user frame to take the time, one frame stands for the whole kernel. */
    if (model->nodes.at[parent].depth > (model->nodes.at[parent].cut ? 1 : 0))
        return parent;
    return child_of(model, parent, store_location(model, MODEL_MODULE_MARKS, MARK_KERNEL));
}
