#include "load/memo.h"

#include "load/mesh/mesh_file.h"

// Moves the items of an array from `first` on to the end of another.
#define MOVE_TAIL(from, first, to)                                 \
    do {                                                           \
        for (size_t item = (first); item < (from).count; item++) { \
            ARRAY_PUSH(to, (from).items[item]);                    \
        }                                                          \
        (from).count = (first);                                    \
    } while (0)

static void release_shape(void *shape)
{
    shape_release(shape);
}

void load_memo_finish(struct load_memo *memo)
{
    world_destroy(memo->world);
    named_areas_truncate(&memo->named_areas, 0);
    ARRAY_FREE(memo->named_areas);
    json_decref(memo->ground_keys);
    ARRAY_FREE(memo->spawns);
    hash_map_finish(&memo->shapes, release_shape);
    *memo = (struct load_memo){0};
}

static json_t *pick_keys(const json_t *object, const char *const *keys, size_t count)
{
    json_t *picked = json_object();
    for (size_t i = 0; i < count; i++) {
        json_t *value = json_object_get(object, keys[i]);
        if (value) {
            json_object_set(picked, keys[i], value);
        }
    }
    return picked;
}

static void keep_only_ground(struct load_memo *memo)
{
    struct world *world = memo->world;
    struct world *rest = world_create();
    MOVE_TAIL(world->areas, memo->area_count, rest->areas);
    MOVE_TAIL(world->models, memo->model_count, rest->models);
    MOVE_TAIL(world->objects, memo->object_count, rest->objects);
    MOVE_TAIL(world->warnings, memo->warning_count, rest->warnings);
    world_destroy(rest);
    world->spawn_lacks_height.count = 0;
    world->spawns.count = 0;
    ARRAY_APPEND(world->spawns, memo->spawns.items, memo->spawns.count);
}

void load_memo_rewind(struct load_memo *memo, const json_t *document)
{
    static const char *const keys[] = {"ground", "radii", "height"};
    json_t *ground_keys = pick_keys(document, keys, COUNT_OF(keys));
    if (memo->has_ground && json_equal(ground_keys, memo->ground_keys)) {
        keep_only_ground(memo);
        json_decref(ground_keys);
    } else {
        load_memo_finish(memo);
        memo->world = world_create();
        memo->ground_keys = ground_keys;
    }
}

void load_memo_keep_ground(struct load_memo *memo)
{
    const struct world *world = memo->world;
    memo->has_ground = true;
    memo->area_count = world->areas.count;
    memo->model_count = world->models.count;
    memo->object_count = world->objects.count;
    memo->warning_count = world->warnings.count;
    ARRAY_APPEND(memo->spawns, world->spawns.items, world->spawns.count);
}

void **load_memo_shape(struct load_memo *memo, const json_t *model)
{
    static const char *const keys[] = {"mesh", MESH_MODEL_KEYS};
    json_t *picked = pick_keys(model, keys, COUNT_OF(keys));
    char *name = json_dumps(picked, JSON_COMPACT);
    struct hash_map_entry *entry = hash_map_insert(&memo->shapes, text_key(name));
    free(name);
    json_decref(picked);
    return &entry->pointer;
}
