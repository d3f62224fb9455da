#include "load/grid_map.h"
#include "load/load_limits.h"
#include "load/sections.h"
#include "shared/polygon.h"
#include "world/topmost.h"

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
    static const char form[] = "[min x, min z, max x, max z]";
    int32_t mm[4] = {0};
    if (!field_coordinates(rect, form, COUNT_OF(mm), mm)) {
        return false;
    }
    if (mm[0] >= mm[2] || mm[1] >= mm[3]) {
        return field_fail(rect, "max %s must be greater than min %s in %s",
                          mm[0] >= mm[2] ? "x" : "z", mm[0] >= mm[2] ? "x" : "z", form);
    }
    point2_array *ring = add_ring(ground);
    ARRAY_PUSH(*ring, (struct point2){mm[0], mm[1]});
    ARRAY_PUSH(*ring, (struct point2){mm[0], mm[3]});
    ARRAY_PUSH(*ring, (struct point2){mm[2], mm[3]});
    ARRAY_PUSH(*ring, (struct point2){mm[2], mm[1]});
    return true;
}

static bool read_map_file(struct field name, const char *world_path, struct world_grid *grid)
{
    const char *relative = NULL;
    if (!field_text(name, &relative)) {
        return false;
    }
    char *path = file_resolve(world_path, relative);
    file_text text = {0};
    bool read = file_read(path, &text, name.error) && grid_map_read(&text, grid, name.error);
    if (!read) {
        error_prefix(name.error, "%s", path);
        field_blame(name);
    }
    ARRAY_FREE(text);
    free(path);
    return read;
}

static bool read_grid(struct field piece, const char *world_path, struct world_ground *ground)
{
    struct world_grid *grid = &ground->grid;
    struct field cell = field_key(&piece, "cell");
    struct field origin_field = field_key(&piece, "origin");
    struct point3 origin = {0};
    ground->kind = GROUND_GRID;
    grid->cell_mm = LOAD_DEFAULT_CELL_MM;
    if ((cell.value && !field_milli(cell, 1, LOAD_CELL_SIZE_LIMIT_MM, &grid->cell_mm)) ||
        (origin_field.value && !field_point(origin_field, &origin)) ||
        !read_map_file(field_key(&piece, "grid"), world_path, grid)) {
        return false;
    }
    // Any other length is rounded once, but this error would grow with every cell.
    if (cell.value && fabs(json_number_value(cell.value) * 1000 - grid->cell_mm) > 1e-3) {
        return field_fail(cell, "must be a whole number of millimetres, such as %.15g",
                          milli_to_number(grid->cell_mm));
    }
    grid->origin = plan_of(origin);
    ground->y = origin.y == POINT_TOPMOST ? 0 : origin.y;
    if (origin.x + (int64_t)grid->columns * grid->cell_mm > COORDINATE_LIMIT_MM ||
        origin.z + (int64_t)grid->rows * grid->cell_mm > COORDINATE_LIMIT_MM) {
        return field_fail(piece, "the grid's far corner lies over %d m from the world's origin",
                          COORDINATE_LIMIT_MM / 1000);
    }
    return true;
}

static bool read_piece(struct field piece, const char *world_path, struct world_ground *ground)
{
    static const char *const any_keys[] = {"rect",   "polygon", "holes", "y",     "grid", "cell",
                                           "origin", "costs",   "mesh",  "scale", NULL};
    static const char *const flat_keys[] = {"rect", "polygon", "holes", "y", NULL};
    static const char *const grid_keys[] = {"grid", "cell", "origin", "costs", NULL};
    struct field rect = field_key(&piece, "rect");
    struct field polygon = field_key(&piece, "polygon");
    struct field grid = field_key(&piece, "grid");
    struct field mesh = field_key(&piece, "mesh");
    struct field costs = field_key(&piece, "costs");
    if (!field_object(piece, any_keys)) {
        return false;
    }
    if (mesh.value) {
        return field_fail(mesh, "mesh ground is not supported; give a rect, polygon or grid");
    }
    if ((rect.value != NULL) + (polygon.value != NULL) + (grid.value != NULL) != 1) {
        return field_fail(piece, "give exactly one of \"rect\", \"polygon\" and \"grid\"");
    }
    if (!field_object(piece, grid.value ? grid_keys : flat_keys)) {
        return false;
    }
    if (costs.value) {
        return field_fail(costs, "terrain costs are not supported");
    }
    if (grid.value) {
        return read_grid(piece, world_path, ground);
    }
    return (rect.value ? read_rect(rect, ground) : read_ring(polygon, ground)) &&
           read_holes(piece, ground) && read_level(piece, ground);
}

bool load_ground(struct field list, const char *path, struct world *world)
{
    if (!field_array(list, 1, LOAD_LIST_LIMIT)) {
        return false;
    }
    int64_t cells = 0;
    for (size_t i = 0; i < json_array_size(list.value); i++) {
        struct field piece = field_item(&list, i);
        ARRAY_PUSH(world->ground, (struct world_ground){.kind = GROUND_POLYGON});
        struct world_ground *ground = &ARRAY_LAST(world->ground);
        if (!read_piece(piece, path, ground)) {
            return false;
        }
        cells += (int64_t)ground->grid.columns * ground->grid.rows;
        if (cells > LOAD_GRID_CELL_LIMIT) {
            return field_fail(piece, "a world's grids may have at most %d cells in all",
                              LOAD_GRID_CELL_LIMIT);
        }
    }
    return true;
}

bool load_settle_point(struct field field, const struct world *world, struct point3 *point)
{
    return point->y != POINT_TOPMOST || world_topmost(world, plan_of(*point), &point->y) ||
           field_fail(field, "there is no ground at this [x, z] to give it a height; write "
                             "[x, y, z]");
}

bool load_settle_points(struct field list, const struct world *world, point3_array *points)
{
    for (size_t i = 0; i < points->count; i++) {
        if (!load_settle_point(field_item(&list, i), world, &points->items[i])) {
            return false;
        }
    }
    return true;
}
