// Turns the drops that were found on mesh ground into the graph of one static object. They are then
// stored, sent and edited as any other edges are.
#include "load/load_limits.h"
#include "load/sections.h"
#include "shared/motion/motion.h"

#include <string.h>

enum {
    GRAVITY_MM_S2 = 9810,
    // A drop is tested against objects at points this far apart.
    PROBE_STEP_MM = 50,
};

static const char DROPS_ID[] = "#drops";

static box_array index_static_objects(const struct world *world)
{
    box_array tree = {0};
    for (uint32_t i = 0; i < world->objects.count; i++) {
        struct obstacle obstacle = world_obstacle(world, &world->objects.items[i]);
        if (obstacle.shape && !world->objects.items[i].dynamic) {
            ARRAY_PUSH(tree, (struct box_entry){obstacle_bounds(&obstacle, 0), .item = i});
        }
    }
    box_tree_build(tree.items, tree.count);
    return tree;
}

// On the ledge, the way begins where a character stands before the drop, a radius farther back.
static bool meets_obstacle(const struct world *world, const struct mesh_drop *drop,
                           const struct obstacle *obstacle, struct outline *outline)
{
    int32_t fall_mm = drop->from.y - drop->to.y;
    if (!obstacle_blocks_height(obstacle, drop->to.y, fall_mm + world->height_mm)) {
        return false;
    }
    outline_build(outline, obstacle, (int32_t)max_i64(drop->max_radius_mm, PROBE_STEP_MM));
    int64_t run_mm = max_i64(1, xz_distance_mm(drop->from, drop->to));
    bool is_on_ledge = obstacle_blocks_height(obstacle, drop->from.y, world->height_mm);
    for (int64_t along_mm = run_mm; along_mm >= (is_on_ledge ? -drop->max_radius_mm : 0);
         along_mm -= PROBE_STEP_MM) {
        if (outline_contains(
                outline, point2_between(xz_of(drop->from), xz_of(drop->to), along_mm, run_mm))) {
            return true;
        }
    }
    return false;
}

static bool is_blocked(const struct world *world, const box_array *statics,
                       const struct mesh_drop *drop, struct outline *outline)
{
    struct bounds way = bounds_of(xz_of(drop->from), xz_of(drop->to));
    struct box_search search;
    box_search_begin(&search, box_tree_of(statics),
                     bounds_grown(way, 3 * drop->max_radius_mm + PROBE_STEP_MM));
    for (const struct box_entry *entry; (entry = box_search_next(&search));) {
        struct obstacle obstacle = world_obstacle(world, &world->objects.items[entry->item]);
        if (meets_obstacle(world, drop, &obstacle, outline)) {
            return true;
        }
    }
    return false;
}

// The edge takes as long as a free fall of its height does.
static void add_edge(struct world_model *model, const struct mesh_drop *drop)
{
    int64_t fall_mm = max_i64(1, drop->from.y - drop->to.y);
    int64_t speed_mm_s =
        fixed_sqrt(distance3_squared(drop->from, drop->to) * GRAVITY_MM_S2 / (2 * fall_mm));
    ARRAY_PUSH(model->edges,
               (struct world_edge){
                   .from = (uint32_t)model->nodes.count,
                   .to = (uint32_t)model->nodes.count + 1,
                   .passable = true,
                   .one_way = true,
                   .max_radius_mm = drop->max_radius_mm,
                   .kind = LEG_DROP,
                   .speed_mm_s = (int32_t)min_i64(speed_mm_s, MOTION_SPEED_LIMIT_MM_S),
               });
    ARRAY_PUSH(model->nodes, drop->from);
    ARRAY_PUSH(model->nodes, drop->to);
}

static bool check_room(const struct world *world, struct error *error)
{
    size_t graph_size = 3 * world->mesh_ground->drops.count;
    for (size_t i = 0; i < world->objects.count; i++) {
        const struct world_object *object = &world->objects.items[i];
        const struct world_model *model = &world->models.items[object->model];
        graph_size += model->nodes.count + model->edges.count;
        if (strcmp(object->id, DROPS_ID) == 0) {
            return error_set(error, "the id \"%s\" is that of the ground's drops", DROPS_ID);
        }
    }
    return graph_size <= LOAD_GRAPH_SIZE_LIMIT ||
           error_set(error,
                     "the ground has %zu drops, and a world may have at most %d nodes and edges in "
                     "all; lower \"drop\", or give it to fewer pieces",
                     world->mesh_ground->drops.count, LOAD_GRAPH_SIZE_LIMIT);
}

bool load_drops(struct world *world, struct error *error)
{
    const struct mesh_ground *ground = world->mesh_ground;
    if (!ground || ground->drops.count == 0) {
        return true;
    }
    if (!check_room(world, error)) {
        return false;
    }
    struct world_model model = {0};
    struct outline outline = {0};
    box_array statics = index_static_objects(world);
    for (size_t i = 0; i < ground->drops.count; i++) {
        if (!is_blocked(world, &statics, &ground->drops.items[i], &outline)) {
            add_edge(&model, &ground->drops.items[i]);
        }
    }
    ARRAY_FREE(statics);
    outline_finish(&outline);
    if (model.edges.count > 0) {
        ARRAY_PUSH(world->objects, (struct world_object){.id = memory_copy_text(DROPS_ID),
                                                         .model = world->models.count});
        ARRAY_PUSH(world->models, model);
    }
    return true;
}
