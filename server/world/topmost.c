#include "world/topmost.h"

#include <assert.h>

enum ring_side {
    RING_OUTSIDE,
    RING_ON,
    RING_INSIDE,
};

static enum ring_side ring_side(const point2_array *ring, struct point2 point)
{
    bool inside = false;
    struct point2 from = ARRAY_LAST(*ring);
    for (size_t i = 0; i < ring->count; i++) {
        struct point2 to = ring->items[i];
        int64_t side = turn(from, to, point);
        if (side == 0 && bounds_hold(bounds_of(from, to), point)) {
            return RING_ON;
        }
        if ((from.z > point.z) != (to.z > point.z) && (side > 0) == (to.z > from.z)) {
            inside = !inside;
        }
        from = to;
    }
    return inside ? RING_INSIDE : RING_OUTSIDE;
}

static bool covers(const struct world_ground *ground, struct point2 point)
{
    if (ground->kind != GROUND_POLYGON) {
        return bounds_hold(world_ground_bounds(ground), point);
    }
    for (size_t i = 0; i < ground->rings.count; i++) {
        if (ring_side(&ground->rings.items[i], point) == (i == 0 ? RING_OUTSIDE : RING_INSIDE)) {
            return false;
        }
    }
    return true;
}

static bool is_nearer(int32_t y, int32_t other_y, int32_t wanted_y)
{
    int64_t gap = llabs((int64_t)y - wanted_y);
    int64_t other_gap = llabs((int64_t)other_y - wanted_y);
    return gap < other_gap || (gap == other_gap && y < other_y);
}

// Stores a flat piece's height in `*y` if it is nearer to the point than the height already there,
// if `found` says that there is one. Returns true if `*y` holds a height afterwards.
static bool take_if_nearer(const struct world_ground *ground, struct point3 point, bool found,
                           int32_t *y)
{
    if (ground->kind == GROUND_MESH || (found && !is_nearer(ground->y, *y, point.y)) ||
        !covers(ground, xz_of(point))) {
        return found;
    }
    *y = ground->y;
    return true;
}

static bool take_mesh_floor(const struct world *world, struct point3 point, int32_t *y)
{
    return world->mesh_ground && mesh_floor_near(world->mesh_ground, point, y);
}

bool world_floor_near(const struct world *world, struct point3 point, int32_t *y)
{
    bool found = take_mesh_floor(world, point, y);
    for (size_t i = 0; i < world->ground.count; i++) {
        found = take_if_nearer(&world->ground.items[i], point, found, y);
    }
    return found;
}

void ground_index_init(struct ground_index *index, const struct world *world)
{
    *index = (struct ground_index){.world = world};
    for (uint32_t i = 0; i < world->ground.count; i++) {
        struct box_entry piece = {world_ground_bounds(&world->ground.items[i]), .item = i};
        ARRAY_PUSH(index->pieces, piece);
    }
    box_tree_build(index->pieces.items, index->pieces.count);
}

void ground_index_finish(struct ground_index *index)
{
    ARRAY_FREE(index->pieces);
}

bool ground_index_floor_near(const struct ground_index *index, struct point3 point, int32_t *y)
{
    bool found = take_mesh_floor(index->world, point, y);
    struct box_search search;
    box_search_begin(&search, box_tree_of(&index->pieces), bounds_around(xz_of(point), 0));
    for (const struct box_entry *piece; (piece = box_search_next(&search));) {
        found = take_if_nearer(&index->world->ground.items[piece->item], point, found, y);
    }
    return found;
}

bool ground_index_topmost(const struct ground_index *index, struct point2 point, int32_t *y)
{
    return ground_index_floor_near(index, at_height(point, POINT_TOPMOST), y);
}

bool world_topmost(const struct world *world, struct point2 point, int32_t *y)
{
    return world_floor_near(world, at_height(point, POINT_TOPMOST), y);
}

struct bounds world_ground_bounds(const struct world_ground *ground)
{
    if (ground->kind == GROUND_GRID) {
        const struct world_grid *grid = &ground->grid;
        struct point2 size = {grid->columns * grid->cell_mm, grid->rows * grid->cell_mm};
        return bounds_of(grid->origin, point2_add(grid->origin, size));
    }
    if (ground->kind == GROUND_MESH) {
        return mesh_bounds(ground->mesh);
    }
    const point2_array *boundary = &ground->rings.items[0];
    return bounds_of_points(boundary->items, boundary->count);
}

struct bounds world_bounds(const struct world *world)
{
    assert(world->ground.count > 0);
    struct bounds bounds = world_ground_bounds(&world->ground.items[0]);
    for (size_t i = 1; i < world->ground.count; i++) {
        struct bounds piece = world_ground_bounds(&world->ground.items[i]);
        bounds = bounds_union(bounds, piece);
    }
    return bounds;
}
