#include "net/web/level_json.h"

#include "shared/cli/output.h"

enum {
    // The largest texture that every WebGL 2 device takes.
    GRID_SIDE_LIMIT = 2048,
};

static json_t *ring_json(const point2_array *ring)
{
    json_t *points = json_array();
    for (size_t i = 0; i < ring->count; i++) {
        json_array_append_new(points, json_pack("[o, o]", output_milli(ring->items[i].x),
                                                output_milli(ring->items[i].z)));
    }
    return points;
}

int32_t level_grid_stride(const struct world_grid *grid)
{
    return (int32_t)((max_i64(grid->columns, grid->rows) - 1) / GRID_SIDE_LIMIT + 1);
}

static json_t *grid_json(const struct world_ground *ground)
{
    const struct world_grid *grid = &ground->grid;
    json_t *costs = json_array();
    for (size_t i = 0; i < grid->costs.count; i++) {
        json_array_append_new(costs, output_milli(grid->costs.items[i]));
    }
    struct point3 origin = {grid->origin.x, ground->y, grid->origin.z};
    return json_pack("{s:s, s:o, s:i, s:i, s:o, s:i, s:o}", "kind", "grid", "origin",
                     output_point(origin), "columns", grid->columns, "rows", grid->rows, "cell",
                     output_milli(grid->cell_mm), "stride", level_grid_stride(grid), "costs",
                     costs);
}

static json_t *ground_json(const struct world_ground *ground)
{
    if (ground->kind == GROUND_GRID) {
        return grid_json(ground);
    }
    if (ground->kind == GROUND_MESH) {
        return json_pack("{s:s}", "kind", "mesh");
    }
    json_t *rings = json_array();
    for (size_t i = 0; i < ground->rings.count; i++) {
        json_array_append_new(rings, ring_json(&ground->rings.items[i]));
    }
    return json_pack("{s:s, s:o, s:o}", "kind", "polygon", "y", output_milli(ground->y), "rings",
                     rings);
}

static json_t *shape_json(const struct shape *shape)
{
    static const char *const kinds[] = {
        [SHAPE_BOX] = "box",
        [SHAPE_CYLINDER] = "cylinder",
        [SHAPE_OUTLINE] = "outline",
    };
    if (!shape) {
        return json_null();
    }
    return json_pack("{s:s, s:o, s:o}", "kind", kinds[shape->kind], "size",
                     output_point(shape->size_mm), "outline", ring_json(&shape->outline));
}

static json_t *number_or_null(bool is_given, uint32_t number)
{
    return is_given ? json_integer(number) : json_null();
}

static json_t *edge_json(const struct world_edge *edge)
{
    static const char *const kinds[] = {LEG_KIND_NAMES};
    bool admits_all = edge->max_radius_mm == INT32_MAX;
    json_t *item = json_pack("{s:I, s:I, s:b, s:b, s:s, s:o, s:o}", "from", (json_int_t)edge->from,
                             "to", (json_int_t)edge->to, "passable", edge->passable, "one_way",
                             edge->one_way, "bypass", BYPASS_NAMES[edge->bypass], "bypass_width",
                             output_milli(edge->bypass_width_mm), "max_radius",
                             admits_all ? json_null() : output_milli(edge->max_radius_mm));
    json_object_set_new(item, "kind", json_string(kinds[edge->kind]));
    json_object_set_new(item, "lock", number_or_null(edge->has_lock, edge->lock));
    json_object_set_new(item, "speed",
                        edge->speed_mm_s > 0 ? output_milli(edge->speed_mm_s) : json_null());
    json_object_set_new(item, "cost", output_milli(world_edge_cost(edge)));
    return item;
}

static json_t *model_json(const struct world_model *model)
{
    json_t *edges = json_array();
    for (size_t i = 0; i < model->edges.count; i++) {
        json_array_append_new(edges, edge_json(&model->edges.items[i]));
    }
    return json_pack("{s:s?, s:o, s:o, s:o}", "name", model->name, "shape",
                     shape_json(model->shape), "nodes",
                     output_points(model->nodes.items, model->nodes.count), "edges", edges);
}

static json_t *patrol_json(const struct world_object *object)
{
    if (object->patrol.count == 0) {
        return json_null();
    }
    return json_pack("{s:o, s:o}", "points",
                     output_points(object->patrol.items, object->patrol.count), "speed",
                     output_milli(object->patrol_speed_mm_s));
}

static json_t *object_json(const struct world_object *object)
{
    const struct object_filter *filter = &object->filter;
    json_t *item = json_pack("{s:s, s:I, s:o, s:o, s:b}", "id", object->id, "model",
                             (json_int_t)object->model, "at", output_point(object->at), "yaw",
                             output_milli(object->yaw_mdeg), "dynamic", object->dynamic);
    json_object_set_new(item, "sensor", json_boolean(filter->is_sensor));
    json_object_set_new(item, "lock", number_or_null(filter->has_lock, filter->lock));
    json_object_set_new(item, "layer", number_or_null(filter->has_layer, filter->layer));
    json_object_set_new(item, "patrol", patrol_json(object));
    return item;
}

static json_t *area_json(const struct world_area *area)
{
    bool is_on_all = area->low_y == -COORDINATE_LIMIT_MM && area->high_y == COORDINATE_LIMIT_MM;
    json_t *heights =
        is_on_all ? json_null()
                  : json_pack("[o, o]", output_milli(area->low_y), output_milli(area->high_y));
    return json_pack("{s:o, s:o, s:o}", "ring", ring_json(&area->ring), "y", heights, "cost",
                     output_milli(area->cost));
}

json_t *level_json(const struct world *world, const char *name, bool with_dynamic)
{
    json_t *radii = json_array();
    json_t *ground = json_array();
    json_t *areas = json_array();
    json_t *models = json_array();
    json_t *objects = json_array();
    for (size_t i = 0; i < world->radii_mm.count; i++) {
        json_array_append_new(radii, output_milli(world->radii_mm.items[i]));
    }
    for (size_t i = 0; i < world->ground.count; i++) {
        json_array_append_new(ground, ground_json(&world->ground.items[i]));
    }
    for (size_t i = 0; i < world->areas.count; i++) {
        json_array_append_new(areas, area_json(&world->areas.items[i]));
    }
    for (size_t i = 0; i < world->models.count; i++) {
        json_array_append_new(models, model_json(&world->models.items[i]));
    }
    for (size_t i = 0; i < world->objects.count; i++) {
        if (with_dynamic || !world->objects.items[i].dynamic) {
            json_array_append_new(objects, object_json(&world->objects.items[i]));
        }
    }
    // A file's name need not be UTF-8, and is then left out.
    return json_pack("{s:o?, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "name", json_string(name),
                     "radius", output_milli(world->default_radius_mm), "radii", radii, "height",
                     output_milli(world->height_mm), "ground", ground, "models", models, "objects",
                     objects, "areas", areas, "spawns",
                     output_points(world->spawns.items, world->spawns.count));
}
