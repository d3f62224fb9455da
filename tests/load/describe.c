// Loads a world and prints all of it as JSON, in metres, for the tests of the loaders to compare.
#include "load/load.h"
#include "shared/cli/options.h"
#include "shared/cli/output.h"
#include "world/costs.h"

static json_t *plan_point(struct point2 point)
{
    return output_point(at_height(point, POINT_TOPMOST));
}

static json_t *describe_ring(const point2_array *ring)
{
    json_t *points = json_array();
    for (size_t i = 0; i < ring->count; i++) {
        json_array_append_new(points, plan_point(ring->items[i]));
    }
    return points;
}

// A row is a string: "#" is blocked, "." costs 1, and "~" has the next of the listed costs.
static json_t *describe_grid(const struct world_grid *grid)
{
    json_t *rows = json_array();
    json_t *costs = json_array();
    char *row = memory_alloc((size_t)grid->columns + 1, 1);
    const uint8_t *cell = grid->cells;
    for (int32_t i = 0; i < grid->rows; i++) {
        for (int32_t j = 0; j < grid->columns; j++) {
            int32_t cost = grid_cost(grid, *cell++);
            row[j] = cost == 0 ? '#' : '.';
            if (cost != 0 && cost != COST_PLAIN) {
                row[j] = '~';
                json_array_append_new(costs, output_milli(cost));
            }
        }
        json_array_append_new(rows, json_string(row));
    }
    free(row);
    return json_pack("{sosososo}", "rows", rows, "costs", costs, "cell",
                     output_milli(grid->cell_mm), "origin", plan_point(grid->origin));
}

static json_t *describe_ground(const struct world_ground *ground)
{
    json_t *piece = ground->kind == GROUND_GRID ? describe_grid(&ground->grid) : json_object();
    json_t *rings = json_array();
    for (size_t i = 0; i < ground->rings.count; i++) {
        json_array_append_new(rings, describe_ring(&ground->rings.items[i]));
    }
    json_object_set_new(piece, "rings", rings);
    json_object_set_new(piece, "y", output_milli(ground->y));
    return piece;
}

static json_t *optional_number(bool is_set, uint32_t number)
{
    return is_set ? json_integer(number) : json_null();
}

static json_t *describe_edges(const struct world *world, const struct world_object *object)
{
    const struct world_model *model = &world->models.items[object->model];
    json_t *edges = json_array();
    for (size_t i = 0; i < model->edges.count; i++) {
        const struct world_edge *edge = &model->edges.items[i];
        json_t *from = output_point(world_node(world, object, edge->from));
        json_t *to = output_point(world_node(world, object, edge->to));
        json_array_append_new(edges, json_pack("{sososbsbsisoso}", "from", from, "to", to,
                                               "passable", edge->passable, "one_way", edge->one_way,
                                               "bypass", edge->bypass, "bypass_width",
                                               output_milli(edge->bypass_width_mm), "max_radius",
                                               output_milli(edge->max_radius_mm)));
        json_object_update_new(json_array_get(edges, i),
                               json_pack("{sisososo}", "kind", edge->kind, "speed",
                                         output_milli(edge->speed_mm_s), "lock",
                                         optional_number(edge->has_lock, edge->lock), "cost",
                                         output_milli(world_edge_cost(edge))));
    }
    return edges;
}

static json_t *describe_object(const struct world *world, const struct world_object *object)
{
    const struct shape *shape = world->models.items[object->model].shape;
    json_t *outline = json_array();
    for (size_t i = 0; shape && i < shape->outline.count; i++) {
        struct point2 offset = point2_rotate(shape->outline.items[i], object->yaw_mdeg);
        json_array_append_new(outline, plan_point(point2_add(xz_of(object->at), offset)));
    }
    return json_pack("{sssisososbsososososo sbsoso}", "id", object->id, "model", (int)object->model,
                     "at", output_point(object->at), "yaw", output_milli(object->yaw_mdeg),
                     "dynamic", object->dynamic, "outline", outline, "height",
                     output_milli(shape ? shape->size_mm.y : 0), "patrol",
                     output_points(object->patrol.items, object->patrol.count), "speed",
                     output_milli(object->patrol_speed_mm_s), "edges",
                     describe_edges(world, object), "sensor", object->filter.is_sensor, "lock",
                     optional_number(object->filter.has_lock, object->filter.lock), "layer",
                     optional_number(object->filter.has_layer, object->filter.layer));
}

static json_t *describe_areas(const struct world *world)
{
    json_t *areas = json_array();
    for (size_t i = 0; i < world->areas.count; i++) {
        const struct world_area *area = &world->areas.items[i];
        json_array_append_new(areas,
                              json_pack("{sos[oo]so}", "ring", describe_ring(&area->ring), "y",
                                        output_milli(area->low_y), output_milli(area->high_y),
                                        "cost", output_milli(area->cost)));
    }
    return areas;
}

// Gives the area in plan of the found ground that has each cost.
static json_t *describe_facet_costs(const struct mesh_ground *ground)
{
    json_t *areas = json_object();
    for (size_t i = 0; ground && i < ground->sheet_facets.count; i++) {
        uint32_t facet = ground->sheet_facets.items[i].item;
        const struct point3 *corners = ground->facets.items[facet].corners;
        double area = (double)turn(xz_of(corners[0]), xz_of(corners[1]), xz_of(corners[2])) / 2e6;
        char cost[32];
        snprintf(cost, sizeof cost, "%g", mesh_facet_cost(ground, facet) / 1e3);
        json_object_set_new(areas, cost,
                            json_real(json_real_value(json_object_get(areas, cost)) + area));
    }
    return areas;
}

static json_t *describe_world(const struct world *world)
{
    json_t *radii = json_array();
    json_t *ground = json_array();
    json_t *objects = json_array();
    json_t *warnings = json_array();
    for (size_t i = 0; i < world->radii_mm.count; i++) {
        json_array_append_new(radii, output_milli(world->radii_mm.items[i]));
    }
    for (size_t i = 0; i < world->ground.count; i++) {
        json_array_append_new(ground, describe_ground(&world->ground.items[i]));
    }
    for (size_t i = 0; i < world->objects.count; i++) {
        json_array_append_new(objects, describe_object(world, &world->objects.items[i]));
    }
    for (size_t i = 0; i < world->warnings.count; i++) {
        json_array_append_new(warnings, json_string(world->warnings.items[i]));
    }
    return json_pack("{sososososososososo}", "radii", radii, "default_radius",
                     output_milli(world->default_radius_mm), "height",
                     output_milli(world->height_mm), "ground", ground, "objects", objects, "spawns",
                     output_points(world->spawns.items, world->spawns.count), "warnings", warnings,
                     "areas", describe_areas(world), "facet_costs",
                     describe_facet_costs(world->mesh_ground));
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        return cli_misuse("describe", "give one world");
    }
    struct error error;
    struct world *world = load_world(argv[1], &error);
    if (!world) {
        return output_failure("describe", &error);
    }
    output_line(describe_world(world));
    world_destroy(world);
    return CLI_EXIT_OK;
}
