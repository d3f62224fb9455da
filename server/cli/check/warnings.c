#include "cli/check/warnings.h"

#include "shared/cli/output.h"
#include "shared/cli/units.h"
#include "world/topmost.h"

enum {
    // The planner snaps a start to the ground from at most this far away.
    SPAWN_RANGE_MM = 2000,
    LISTED_SPAWN_LIMIT = 10,
    LISTED_GRAPH_LIMIT = 20,
};

void warn_of_spawns(const char *path, const struct scene *scene, int32_t radius_mm)
{
    const struct nav_agent agent = {.radius_mm = radius_mm};
    const point3_array *spawns = &scene->world->spawns;
    size_t off_ground = 0;
    for (size_t i = 0; i < spawns->count; i++) {
        struct point3 nearest;
        if (!nav_nearest(scene->nav, &agent, spawns->items[i], SPAWN_RANGE_MM, &nearest) &&
            off_ground++ < LISTED_SPAWN_LIMIT) {
            output_warn(CHECK_COMMAND, "%s: the spawn at %s is over %d m from walkable ground",
                        path, point_text(spawns->items[i]).text, SPAWN_RANGE_MM / 1000);
        }
    }
    if (off_ground > LISTED_SPAWN_LIMIT) {
        output_warn(CHECK_COMMAND, "%s: so are %zu more", path, off_ground - LISTED_SPAWN_LIMIT);
    }
}

// Finds the graph node that is vertically nearest to a floor, and its height above that floor.
static bool find_nearest_node(const struct world *world, const struct world_object *object,
                              uint32_t *node, int32_t *rise_mm)
{
    bool found = false;
    for (uint32_t i = 0; i < world->models.items[object->model].nodes.count; i++) {
        struct point3 at = world_node(world, object, i);
        int32_t y = 0;
        if (world_floor_near(world, at, &y) && (!found || abs(at.y - y) < abs(*rise_mm))) {
            found = true;
            *node = i;
            *rise_mm = at.y - y;
        }
    }
    return found;
}

static void describe_no_entrance(const struct world *world, const struct world_object *object,
                                 struct error *text)
{
    uint32_t node = 0;
    int32_t rise_mm = 0;
    if (!find_nearest_node(world, object, &node, &rise_mm)) {
        error_set(text, "no node is over the ground; check the object's \"at\" and \"yaw\"");
    } else if (abs(rise_mm) > NAV_ENTRANCE_HEIGHT_MM) {
        error_set(text, "node %u is %.15g m %s the ground; bring it within %.15g m", node,
                  milli_to_number(abs(rise_mm)), rise_mm > 0 ? "above" : "below",
                  milli_to_number(NAV_ENTRANCE_HEIGHT_MM));
    } else {
        error_set(text, "a character cannot stand by node %u; move it onto open ground", node);
    }
    error_prefix(text, "the graph of \"%s\" has no entrance", object->id);
}

static void describe_graph_warning(const struct world *world, const struct nav_warning *warning,
                                   struct error *text)
{
    const struct world_object *object = &world->objects.items[warning->object];
    if (warning->kind == NAV_WARNING_NO_ENTRANCE) {
        describe_no_entrance(world, object, text);
        return;
    }
    error_set(text,
              "edge %u of \"%s\" goes through \"%s\", and so will characters; move one of them, "
              "or make that object dynamic if it should block the edge",
              warning->edge, object->id, world->objects.items[warning->other].id);
}

void warn_of_graphs(const char *path, const struct scene *scene, int32_t radius_mm)
{
    nav_warnings warnings = {0};
    nav_audit(scene->nav, radius_mm, &warnings);
    for (size_t i = 0; i < warnings.count && i < LISTED_GRAPH_LIMIT; i++) {
        struct error text;
        describe_graph_warning(scene->world, &warnings.items[i], &text);
        output_warn(CHECK_COMMAND, "%s: %s", path, text.text);
    }
    if (warnings.count > LISTED_GRAPH_LIMIT) {
        output_warn(CHECK_COMMAND, "%s: and %zu more about graphs", path,
                    warnings.count - LISTED_GRAPH_LIMIT);
    }
    ARRAY_FREE(warnings);
}
