#include "load/load_limits.h"
#include "load/mesh/mesh_file.h"
#include "load/sections.h"
#include "shared/geometry/polygon.h"
#include "world/topmost.h"

#define FLAT_KEYS "rect", "polygon", "holes", "y"
#define GRID_KEYS "grid", "cell", "origin", "costs", "collision", "unknown"

static bool read_level(struct field piece, struct world_ground *ground)
{
    struct field y = field_key(&piece, "y");
    return !y.value || field_milli(y, -COORDINATE_LIMIT_MM, COORDINATE_LIMIT_MM, &ground->y);
}

static point2_array *add_ring(struct world_ground *ground)
{
    ARRAY_PUSH(ground->rings, (point2_array){0});
    return &ARRAY_LAST(ground->rings);
}

static bool read_ring(struct field field, struct world_ground *ground)
{
    point2_array *ring = add_ring(ground);
    return field_ring(field, LOAD_RING_POINT_LIMIT, ring) &&
           (polygon_normalise(ring->items, &ring->count, field.error) || field_blame(field));
}

static bool read_holes(struct field piece, struct world_ground *ground)
{
    struct field holes = field_key(&piece, "holes");
    if (holes.value && !field_array(holes, 0, LOAD_LIST_LIMIT)) {
        return false;
    }
    for (size_t i = 0; i < json_array_size(holes.value); i++) {
        if (!read_ring(field_item(&holes, i), ground)) {
            return false;
        }
    }
    return true;
}

static bool read_rect(struct field rect, struct world_ground *ground)
{
    struct bounds bounds;
    if (!field_rect(rect, &bounds)) {
        return false;
    }
    point2_array *ring = add_ring(ground);
    ARRAY_PUSH(*ring, bounds.min);
    ARRAY_PUSH(*ring, (struct point2){bounds.min.x, bounds.max.z});
    ARRAY_PUSH(*ring, bounds.max);
    ARRAY_PUSH(*ring, (struct point2){bounds.max.x, bounds.min.z});
    return true;
}

static bool read_flat_piece(struct field piece, struct world *world)
{
    static const char *const keys[] = {FLAT_KEYS, NULL};
    struct field rect = field_key(&piece, "rect");
    ARRAY_PUSH(world->ground, (struct world_ground){.kind = GROUND_POLYGON});
    struct world_ground *ground = &ARRAY_LAST(world->ground);
    return field_object(piece, keys) &&
           (rect.value ? read_rect(rect, ground)
                       : read_ring(field_key(&piece, "polygon"), ground)) &&
           read_holes(piece, ground) && read_level(piece, ground);
}

static bool read_piece(struct field piece, const char *world_path, struct world *world)
{
    static const char *const keys[] = {FLAT_KEYS, GRID_KEYS, MESH_PIECE_KEYS, NULL};
    struct field rect = field_key(&piece, "rect");
    struct field polygon = field_key(&piece, "polygon");
    struct field grid = field_key(&piece, "grid");
    struct field mesh = field_key(&piece, "mesh");
    if (!field_object(piece, keys)) {
        return false;
    }
    if ((rect.value != NULL) + (polygon.value != NULL) + (grid.value != NULL) +
            (mesh.value != NULL) !=
        1) {
        return field_fail(piece,
                          "give exactly one of \"rect\", \"polygon\", \"grid\" and \"mesh\"");
    }
    if (mesh.value) {
        return mesh_read_piece(piece, world_path, world);
    }
    return grid.value ? load_grid_piece(piece, world_path, world) : read_flat_piece(piece, world);
}

bool load_ground(struct field list, const char *path, struct world *world)
{
    if (!field_array(list, 1, LOAD_LIST_LIMIT)) {
        return false;
    }
    size_t files = 0;
    for (size_t i = 0; i < json_array_size(list.value); i++) {
        struct field piece = field_item(&list, i);
        files += field_key(&piece, "grid").value || field_key(&piece, "mesh").value;
        if (files > LOAD_GRID_COUNT_LIMIT) {
            return field_fail(piece, "a world may have at most %d grids and meshes",
                              LOAD_GRID_COUNT_LIMIT);
        }
        if (!read_piece(piece, path, world)) {
            return false;
        }
    }
    return true;
}

bool load_settle_point(struct field field, const struct ground_index *ground, struct point3 *point)
{
    return point->y != POINT_TOPMOST || ground_index_topmost(ground, plan_of(*point), &point->y) ||
           field_fail(field, "there is no ground at this [x, z] to give it a height; write "
                             "[x, y, z]");
}

bool load_settle_points(struct field list, const struct ground_index *ground, point3_array *points)
{
    for (size_t i = 0; i < points->count; i++) {
        if (!load_settle_point(field_item(&list, i), ground, &points->items[i])) {
            return false;
        }
    }
    return true;
}
