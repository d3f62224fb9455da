#include "cli/graph_warnings.h"

#include "shared/cli/output.h"
#include "shared/cli/units.h"
#include "world/topmost.h"

enum {
    LISTED_LIMIT = 20
};

// Finds the node that is nearest in height to a floor above or below it.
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

static void describe_stranded(const struct world *world, const struct world_object *object,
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

static void describe(const struct world *world, const struct nav_warning *doubt, struct error *text)
{
    const struct world_object *object = &world->objects.items[doubt->object];
    if (doubt->kind == NAV_WARNING_NO_ENTRANCE) {
        describe_stranded(world, object, text);
        return;
    }
    error_set(text,
              "edge %u of \"%s\" goes through \"%s\", and so will characters; move one of them, "
              "or make that object dynamic if it should block the edge",
              doubt->edge, object->id, world->objects.items[doubt->other].id);
}

// A mesh is never united with another piece, so in a world with no graph nothing joins them.
static void warn_of_loose_mesh(const char *command, const char *path, const struct world *world)
{
    for (size_t i = 0; i < world->models.count; i++) {
        if (world->models.items[i].edges.count > 0) {
            return;
        }
    }
    const struct world_ground *pieces = world->ground.items;
    for (size_t i = 0; i < world->ground.count; i++) {
        for (size_t j = 0; pieces[i].kind == GROUND_MESH && j < world->ground.count; j++) {
            if (i != j &&
                bounds_meet(world_ground_bounds(&pieces[i]), world_ground_bounds(&pieces[j]))) {
                output_warn(command,
                            "%s: a mesh meets another piece of ground, but only a graph "
                            "can join them; add one, or export both as one mesh",
                            path);
                return;
            }
        }
    }
}

void warn_of_graphs(const char *command, const char *path, const struct scene *scene,
                    int32_t radius_mm)
{
    warn_of_loose_mesh(command, path, scene->world);
    nav_warnings doubts = {0};
    nav_audit(scene->nav, radius_mm, &doubts);
    for (size_t i = 0; i < doubts.count && i < LISTED_LIMIT; i++) {
        struct error text;
        describe(scene->world, &doubts.items[i], &text);
        output_warn(command, "%s: %s", path, text.text);
    }
    if (doubts.count > LISTED_LIMIT) {
        output_warn(command, "%s: and %zu more about graphs", path, doubts.count - LISTED_LIMIT);
    }
    ARRAY_FREE(doubts);
}
