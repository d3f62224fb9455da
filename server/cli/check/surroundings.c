#include "cli/check/surroundings.h"

#include "nav/floors/floors.h"
#include "shared/base/hash_map.h"

enum {
    MASK_SIDE = 1024
};

// A coarse grid, which marks the squares that some probe comes near.
struct mask {
    struct bounds bounds;
    int shift;
    // The marks have one bit for each square.
    uint64_t (*rows)[MASK_SIDE / 64];
};

// Marks the squares of an area if `marks` is true. Returns whether any of them is marked.
static bool visit_squares(const struct mask *mask, struct bounds area, bool marks)
{
    if (!bounds_meet(mask->bounds, area)) {
        return false;
    }
    area = bounds_overlap(mask->bounds, area);
    struct point2 min = point2_sub(area.min, mask->bounds.min);
    struct point2 max = point2_sub(area.max, mask->bounds.min);
    for (int32_t row = min.z >> mask->shift; row <= max.z >> mask->shift; row++) {
        for (int32_t column = min.x >> mask->shift; column <= max.x >> mask->shift; column++) {
            uint64_t *word = &mask->rows[row][column / 64];
            if (marks) {
                *word |= UINT64_C(1) << column % 64;
            } else if (*word >> column % 64 & 1) {
                return true;
            }
        }
    }
    return marks;
}

static struct bounds probe_bounds(const struct probe *probe, int32_t margin_mm)
{
    return bounds_grown(bounds_of(xz_of(probe->ends[0]), xz_of(probe->ends[1])), margin_mm);
}

static struct mask mask_of(const probe_array *probes, int32_t margin_mm)
{
    // Squares are at least a metre wide, so that a probe marks few of them.
    struct mask mask = {BOUNDS_EMPTY, 10, memory_alloc(MASK_SIDE, sizeof *mask.rows)};
    for (size_t i = 0; i < probes->count; i++) {
        mask.bounds = bounds_union(mask.bounds, probe_bounds(&probes->items[i], margin_mm));
    }
    struct point2 size = point2_sub(mask.bounds.max, mask.bounds.min);
    while (max_i64(size.x, size.z) >> mask.shift >= MASK_SIDE || margin_mm >> mask.shift > 4) {
        mask.shift++;
    }
    for (size_t i = 0; i < probes->count; i++) {
        visit_squares(&mask, probe_bounds(&probes->items[i], margin_mm), true);
    }
    return mask;
}

struct gathering {
    struct surroundings *found;
    struct mask triangle_mask;
    struct mask wall_mask;
};

static void add_triangle(const struct gathering *gathering, const struct point3 *corners,
                         const struct world_mesh *mesh)
{
    struct surroundings *found = gathering->found;
    struct bounds plan =
        bounds_include(bounds_of(xz_of(corners[0]), xz_of(corners[1])), xz_of(corners[2]));
    if (visit_squares(&gathering->triangle_mask, plan, false)) {
        ARRAY_PUSH(found->triangle_tree,
                   (struct box_entry){plan, .item = (uint32_t)found->triangles.count});
        ARRAY_PUSH(found->triangles,
                   (struct level_triangle){{corners[0], corners[1], corners[2]}, mesh});
    }
}

static void add_wall(const struct gathering *gathering, struct level_wall wall)
{
    struct surroundings *found = gathering->found;
    struct bounds plan = bounds_of(wall.from, wall.to);
    if (visit_squares(&gathering->wall_mask, plan, false)) {
        ARRAY_PUSH(found->wall_tree,
                   (struct box_entry){plan, .item = (uint32_t)found->walls.count});
        ARRAY_PUSH(found->walls, wall);
    }
}

static void add_mesh_walls(const struct gathering *gathering, const struct mesh_ground *ground)
{
    for (size_t i = 0; i < ground->sheets.count; i++) {
        const struct mesh_sheet *sheet = &ground->sheets.items[i];
        for (size_t j = 0; j < sheet->wall_part_count && !sheet->is_ledge; j++) {
            const struct wall_part *part = &ground->wall_parts.items[sheet->first_wall_part + j];
            const struct mesh_wall *wall = &ground->walls.items[part->wall];
            int64_t whole = max_i64(1, fixed_sqrt(distance_squared(wall->from, wall->to)));
            struct point2 from =
                point2_between(wall->from, wall->to, clamp_i64(part->from_mm, 0, whole), whole);
            struct point2 to =
                point2_between(wall->from, wall->to, clamp_i64(part->to_mm, 0, whole), whole);
            add_wall(gathering, (struct level_wall){from, to, NULL, mesh_relief(ground, sheet)});
        }
    }
}

static struct hash_key side_key(uint32_t from, uint32_t to)
{
    return number_key((uint64_t)from << 32 | to);
}

// A side that no other triangle shares is a wall.
static void add_floor_triangles(const struct gathering *gathering,
                                const struct floor_triangles *floors)
{
    const struct point3 *vertices = floors->vertices.items;
    struct hash_map sides = {0};
    for (size_t i = 0; i < floors->corners.count; i++) {
        const uint32_t *ids = &floors->corners.items[i - i % 3];
        hash_map_insert(&sides, side_key(ids[i % 3], ids[(i + 1) % 3]));
    }
    for (size_t i = 0; i < floors->corners.count; i += 3) {
        const uint32_t *ids = &floors->corners.items[i];
        const struct point3 corners[] = {vertices[ids[0]], vertices[ids[1]], vertices[ids[2]]};
        add_triangle(gathering, corners, NULL);
        for (size_t j = 0; j < 3; j++) {
            if (!hash_map_find(&sides, side_key(ids[(j + 1) % 3], ids[j]))) {
                add_wall(gathering,
                         (struct level_wall){xz_of(corners[j]), xz_of(corners[(j + 1) % 3]),
                                             .relief = {.y = corners[j].y}});
            }
        }
    }
    hash_map_finish(&sides, NULL);
}

// Unites the flat pieces as they are, with no radius and no objects. The walls of those that are
// joined to a mesh come from the mesh ground instead.
static void add_flat_pieces(const struct gathering *gathering, bool are_joined)
{
    struct world flat = {.height_mm = gathering->found->world->height_mm};
    for (size_t i = 0; i < gathering->found->world->ground.count; i++) {
        struct world_ground piece = gathering->found->world->ground.items[i];
        if (!piece.mesh && piece.is_joined == are_joined) {
            piece.is_joined = false;
            ARRAY_PUSH(flat.ground, piece);
        }
    }
    static const struct baking_options options = {0};
    struct workers workers = workers_for(&options);
    struct floor_triangles floors;
    struct error error;
    struct gathering own = *gathering;
    own.wall_mask.bounds = are_joined ? BOUNDS_EMPTY : own.wall_mask.bounds;
    if (flat.ground.count > 0 && floors_triangulate(&flat, 0, &workers, &floors, &error)) {
        add_floor_triangles(&own, &floors);
        floor_triangles_finish(&floors);
    }
    ARRAY_FREE(flat.ground);
}

static void add_object(const struct gathering *gathering, const struct world_object *object)
{
    const struct shape *shape = world_obstacle(gathering->found->world, object).shape;
    for (size_t i = 0; shape && !object->dynamic && i < shape->outline.count; i++) {
        struct point2 ends[2];
        for (size_t j = 0; j < 2; j++) {
            struct point2 corner = shape->outline.items[(i + j) % shape->outline.count];
            ends[j] = point2_add(xz_of(object->at), point2_rotate(corner, object->yaw_mdeg));
        }
        add_wall(gathering, (struct level_wall){ends[0], ends[1], .object = object});
    }
}

void surroundings_init(struct surroundings *surroundings, const struct island_survey *survey,
                       const probe_array *probes)
{
    const struct world *world = survey->world;
    *surroundings = (struct surroundings){.world = world, .radius_mm = survey->radius_mm};
    if (probes->count == 0) {
        return;
    }
    struct gathering gathering = {surroundings, mask_of(probes, 0),
                                  mask_of(probes, surroundings_wall_reach_mm(survey->radius_mm))};
    for (size_t i = 0; i < world->ground.count; i++) {
        const struct world_mesh *mesh = world->ground.items[i].mesh;
        for (size_t j = 0; mesh && j < mesh->corners.count; j += 3) {
            add_triangle(&gathering, &mesh->corners.items[j], mesh);
        }
    }
    if (world->mesh_ground) {
        add_mesh_walls(&gathering, world->mesh_ground);
    }
    add_flat_pieces(&gathering, true);
    add_flat_pieces(&gathering, false);
    for (size_t i = 0; i < world->objects.count; i++) {
        add_object(&gathering, &world->objects.items[i]);
    }
    box_tree_build(surroundings->triangle_tree.items, surroundings->triangle_tree.count);
    box_tree_build(surroundings->wall_tree.items, surroundings->wall_tree.count);
    free(gathering.triangle_mask.rows);
    free(gathering.wall_mask.rows);
}

void surroundings_finish(struct surroundings *surroundings)
{
    ARRAY_FREE(surroundings->triangles);
    ARRAY_FREE(surroundings->triangle_tree);
    ARRAY_FREE(surroundings->walls);
    ARRAY_FREE(surroundings->wall_tree);
}
