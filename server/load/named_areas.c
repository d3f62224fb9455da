#include "load/named_areas.h"

#include "shared/base/hash_map.h"

#include <stdio.h>

// `uses` counts the objects and areas that have each name.
static char *choose_id(const struct named_area *area, size_t index, struct hash_map *uses)
{
    const char *name = area->object.id;
    if (hash_map_find(uses, text_key(name))->index == 1) {
        return memory_copy_text(name);
    }
    char id[NAME_LIMIT_BYTES + 1];
    snprintf(id, sizeof id, "%s-%u", name, area->number);
    for (size_t number = index + 1; hash_map_find(uses, text_key(id)); number++) {
        snprintf(id, sizeof id, "%s-%u#%zu", name, area->number, number);
    }
    hash_map_insert(uses, text_key(id));
    return memory_copy_text(id);
}

void named_areas_add(const named_area_array *areas, struct world *world)
{
    struct hash_map uses = {0};
    for (size_t i = 0; i < world->objects.count && areas->count > 0; i++) {
        hash_map_insert(&uses, text_key(world->objects.items[i].id))->index++;
    }
    for (size_t i = 0; i < areas->count; i++) {
        hash_map_insert(&uses, text_key(areas->items[i].object.id))->index++;
    }
    for (size_t i = 0; i < areas->count; i++) {
        struct world_object object = areas->items[i].object;
        object.id = choose_id(&areas->items[i], world->objects.count, &uses);
        object.model = world->models.count;
        ARRAY_PUSH(world->models,
                   (struct world_model){.shape = shape_retain(areas->items[i].shape)});
        ARRAY_PUSH(world->objects, object);
    }
    world->named_area_count = areas->count;
    hash_map_finish(&uses, NULL);
}

void named_areas_truncate(named_area_array *areas, size_t count)
{
    for (; areas->count > count; areas->count--) {
        free(ARRAY_LAST(*areas).object.id);
        shape_release(ARRAY_LAST(*areas).shape);
    }
}
