#include "world/world.h"

const char *const BYPASS_NAMES[] = {
    [BYPASS_NONE] = "none",
    [BYPASS_LEFT] = "left",
    [BYPASS_RIGHT] = "right",
    [BYPASS_BOTH] = "both",
    NULL,
};

struct world *world_create(void)
{
    struct world *world = memory_alloc(1, sizeof *world);
    ARRAY_PUSH(world->radii_mm, WORLD_DEFAULT_RADIUS_MM);
    world->default_radius_mm = WORLD_DEFAULT_RADIUS_MM;
    world->height_mm = WORLD_DEFAULT_HEIGHT_MM;
    return world;
}

static void finish_ground(struct world_ground *ground)
{
    for (size_t i = 0; i < ground->rings.count; i++) {
        ARRAY_FREE(ground->rings.items[i]);
    }
    ARRAY_FREE(ground->rings);
    mesh_destroy(ground->mesh);
    free(ground->grid.cells);
    ARRAY_FREE(ground->grid.costs);
}

static void finish_model(struct world_model *model)
{
    free(model->name);
    shape_release(model->shape);
    ARRAY_FREE(model->nodes);
    ARRAY_FREE(model->edges);
}

void world_destroy(struct world *world)
{
    if (!world) {
        return;
    }
    for (size_t i = 0; i < world->ground.count; i++) {
        finish_ground(&world->ground.items[i]);
    }
    for (size_t i = 0; i < world->areas.count; i++) {
        ARRAY_FREE(world->areas.items[i].ring);
    }
    for (size_t i = 0; i < world->models.count; i++) {
        finish_model(&world->models.items[i]);
    }
    for (size_t i = 0; i < world->objects.count; i++) {
        free(world->objects.items[i].id);
        ARRAY_FREE(world->objects.items[i].patrol);
    }
    for (size_t i = 0; i < world->warnings.count; i++) {
        free(world->warnings.items[i]);
    }
    mesh_ground_destroy(world->mesh_ground);
    ARRAY_FREE(world->warnings);
    ARRAY_FREE(world->radii_mm);
    ARRAY_FREE(world->ground);
    ARRAY_FREE(world->areas);
    ARRAY_FREE(world->models);
    ARRAY_FREE(world->objects);
    ARRAY_FREE(world->spawns);
    ARRAY_FREE(world->spawn_lacks_height);
    free(world);
}

struct obstacle world_obstacle(const struct world *world, const struct world_object *object)
{
    return (struct obstacle){
        .shape = world->models.items[object->model].shape,
        .at = object->at,
        .yaw_mdeg = object->yaw_mdeg,
        .filter = object->filter,
    };
}

struct point3 world_node(const struct world *world, const struct world_object *object,
                         uint32_t node)
{
    struct point3 local = world->models.items[object->model].nodes.items[node];
    struct point2 offset = point2_rotate(xz_of(local), object->yaw_mdeg);
    return at_height(point2_add(xz_of(object->at), offset), object->at.y + local.y);
}
