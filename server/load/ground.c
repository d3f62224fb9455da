// Reads a world file's "ground": flat polygons, and pieces that name a grid or a mesh file.
#include "load/load_limits.h"
#include "load/mesh/mesh_file.h"
#include "load/sections.h"
#include "shared/geometry/polygon.h"
#include "world/topmost.h"

#include <string.h>

#define FLAT_KEYS "rect", "polygon", "holes", "y"
#define GRID_KEYS "grid", "cell", "origin", "costs", "collision", "project", "unknown", "world"

static bool read_height(struct field piece, struct world_ground *ground)
{
    struct field y = field_key(&piece, "y");
    return !y.value || field_milli(y, -COORDINATE_LIMIT_MM, COORDINATE_LIMIT_MM, &ground->y);
}

static point2_array *add_ring(struct world_ground *ground)
{
    ARRAY_PUSH(ground->rings, (point2_array){0});
    return &ARRAY_LAST(ground->rings);
}

static bool read_ring(struct field field, point2_array *ring)
{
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
        if (!read_ring(field_item(&holes, i), add_ring(ground))) {
            return false;
        }
    }
    return true;
}

static bool read_rect(struct field rect, point2_array *ring)
{
    struct bounds bounds;
    if (!field_rect(rect, &bounds)) {
        return false;
    }
    ARRAY_PUSH(*ring, bounds.min);
    ARRAY_PUSH(*ring, (struct point2){bounds.min.x, bounds.max.z});
    ARRAY_PUSH(*ring, bounds.max);
    ARRAY_PUSH(*ring, (struct point2){bounds.max.x, bounds.min.z});
    return true;
}

bool load_outline(struct field owner, point2_array *ring)
{
    struct field rect = field_key(&owner, "rect");
    return rect.value ? read_rect(rect, ring) : read_ring(field_key(&owner, "polygon"), ring);
}

static bool read_flat_piece(struct field piece, struct world *world)
{
    static const char *const keys[] = {FLAT_KEYS, NULL};
    ARRAY_PUSH(world->ground, (struct world_ground){.kind = GROUND_POLYGON});
    struct world_ground *ground = &ARRAY_LAST(world->ground);
    return field_object(piece, keys) && load_outline(piece, add_ring(ground)) &&
           read_holes(piece, ground) && read_height(piece, ground);
}

static bool read_cell(struct field cell, int32_t *cell_mm)
{
    if (!field_milli(cell, 1, LOAD_CELL_SIZE_LIMIT_MM, cell_mm)) {
        return false;
    }
    // Other lengths may be rounded, but an error in the cell size would grow with every cell.
    return fabs(json_number_value(cell.value) * 1000 - *cell_mm) <= 1e-3 ||
           field_fail(cell, "must be a whole number of millimetres, such as %.15g",
                      milli_to_number(*cell_mm));
}

static bool read_unknown(struct field unknown, bool *is_free)
{
    static const char *const choices[] = {"blocked", "free", NULL};
    int choice = 0;
    bool read = field_choice(unknown, choices, &choice);
    *is_free = choice == 1;
    return read;
}

static bool read_collision(struct field collision, struct level_file *level)
{
    bool is_one = json_is_string(collision.value);
    if (!is_one && !field_array(collision, 0, LOAD_COLLISION_NAME_LIMIT)) {
        return false;
    }
    level->has_collision_names = true;
    for (size_t i = 0; i < (is_one ? 1 : json_array_size(collision.value)); i++) {
        const char *name = NULL;
        if (!field_name(is_one ? collision : field_item(&collision, i), &name)) {
            return false;
        }
        ARRAY_PUSH(level->collision_names, name);
    }
    return true;
}

static bool read_costs(struct field costs, struct level_file *level)
{
    if (!json_is_object(costs.value)) {
        return field_mismatch(costs, "an object such as {\"S\": 3}");
    }
    for (void *at = json_object_iter(costs.value); at;
         at = json_object_iter_next(costs.value, at)) {
        const char *key = json_object_iter_key(at);
        struct field entry = field_key(&costs, key);
        struct letter_cost letter_cost = {.letter = key[0]};
        if (key[0] <= ' ' || key[0] > '~' || key[1] != '\0') {
            return field_fail(entry, "a key is the one character that marks a kind of cell");
        }
        if (!field_cost(entry, &letter_cost.cost)) {
            return false;
        }
        ARRAY_PUSH(level->costs, letter_cost);
    }
    return true;
}

static bool check_keys(struct field piece, const struct level_format *format)
{
    for (void *at = json_object_iter(piece.value); at;
         at = json_object_iter_next(piece.value, at)) {
        const char *key = json_object_iter_key(at);
        const char *const *known = format->keys;
        while (*known && strcmp(*known, key) != 0) {
            known++;
        }
        if (!*known) {
            return field_fail(field_key(&piece, key), "does not apply to %s", format->name);
        }
    }
    return true;
}

static bool read_options(struct field piece, struct level_file *level)
{
    struct field cell = field_key(&piece, "cell");
    struct field origin = field_key(&piece, "origin");
    struct field unknown = field_key(&piece, "unknown");
    struct field collision = field_key(&piece, "collision");
    struct field costs = field_key(&piece, "costs");
    struct field world = field_key(&piece, "world");
    bool read = (!world.value || field_name(world, &level->world_name)) &&
                (!cell.value || read_cell(cell, &level->cell_mm)) &&
                (!origin.value || field_point(origin, &level->origin)) &&
                (!unknown.value || read_unknown(unknown, &level->unknown_is_free)) &&
                (!collision.value || read_collision(collision, level)) &&
                (!costs.value || read_costs(costs, level));
    level->has_cell = cell.value != NULL;
    level->has_unknown = unknown.value != NULL;
    if (level->origin.y == POINT_TOPMOST) {
        level->origin.y = 0;
    }
    return read;
}

// The key holds the path of a Tiled project, or false for none.
static bool read_project(struct field project, const char *world_path, struct level_file *level)
{
    const char *relative = NULL;
    level->has_project = project.value != NULL;
    if (!project.value || json_is_false(project.value)) {
        return true;
    }
    if (!field_text(project, &relative)) {
        return false;
    }
    level->project_path = file_resolve(world_path, relative);
    return file_exists(level->project_path) ||
           field_fail(project, "there is no %s", level->project_path);
}

static bool blame_file(struct field name, const char *path)
{
    error_prefix(name.error, "%s", path);
    return field_blame(name);
}

static bool read_file(struct field piece, struct level_file *level, file_text *text)
{
    struct field name = field_key(&piece, "grid");
    if (!file_read_linked(level->path, text, piece.error)) {
        return blame_file(name, level->path);
    }
    if (file_is_mesh(level->path)) {
        return field_fail(name, "this is a 3D file; name it with \"mesh\", not \"grid\"");
    }
    if (file_is_raw_heightmap(level->path)) {
        return field_fail(name, LEVEL_HEIGHTMAP_ADVICE);
    }
    const struct level_format *format = level_format_of(level->path, text);
    if (!format && file_text_opens_with(text, "{")) {
        format = level_format_tiled();
    }
    if (!format) {
        error_set(piece.error, "a grid is a Moving AI map, a Tiled map or world, an LDtk project, "
                               "a ROS map or an image, and this file is none of them");
        return blame_file(name, level->path);
    }
    return check_keys(piece, format) && read_options(piece, level) &&
           (level_read(level, format) || blame_file(name, level->path));
}

static bool read_grid_piece(struct field piece, const struct level_file *world_file)
{
    const char *world_path = world_file->path;
    const char *relative = NULL;
    if (!field_text(field_key(&piece, "grid"), &relative)) {
        return false;
    }
    char *path = file_resolve(world_path, relative);
    file_text text = {0};
    struct level_file level = {
        .path = path,
        .text = &text,
        .world = world_file->world,
        .named_areas = world_file->named_areas,
        .error = piece.error,
        .cell_mm = LEVEL_DEFAULT_CELL_MM,
    };
    bool read = read_project(field_key(&piece, "project"), world_path, &level) &&
                read_file(piece, &level, &text);
    free(level.project_path);
    ARRAY_FREE(level.collision_names);
    ARRAY_FREE(level.costs);
    ARRAY_FREE(text);
    free(path);
    return read;
}

static bool has_key(struct field piece, const char *key)
{
    return field_key(&piece, key).value != NULL;
}

static int count_mesh_keys(struct field piece)
{
    return has_key(piece, "mesh") + has_key(piece, "navmesh") + has_key(piece, "heightmap");
}

// Only a grid or a mesh has names that "costs" could price.
static bool check_cost_keys(struct field piece)
{
    bool has_names = has_key(piece, "grid") || has_key(piece, "mesh") || has_key(piece, "navmesh");
    struct field cost = field_key(&piece, has_names || has_key(piece, "cost") ? "cost" : "costs");
    return !cost.value ||
           field_fail(cost,
                      "a piece of ground has no cost of its own; list {\"rect\": [...], \"cost\": "
                      "C} in the world's \"areas\"%s",
                      has_names ? ", or price its parts by name with \"costs\"" : "");
}

static bool read_piece(struct field piece, const struct level_file *world_file)
{
    static const char *const keys[] = {FLAT_KEYS, GRID_KEYS, MESH_PIECE_KEYS, NULL};
    if (!check_cost_keys(piece) || !field_object(piece, keys)) {
        return false;
    }
    int meshes = count_mesh_keys(piece);
    if (has_key(piece, "rect") + has_key(piece, "polygon") + has_key(piece, "grid") + meshes != 1) {
        return field_fail(piece, "give exactly one of \"rect\", \"polygon\", \"grid\", \"mesh\", "
                                 "\"navmesh\" and \"heightmap\"");
    }
    if (meshes > 0) {
        return mesh_read_piece(piece, world_file);
    }
    return has_key(piece, "grid") ? read_grid_piece(piece, world_file)
                                  : read_flat_piece(piece, world_file->world);
}

bool load_ground(struct field list, const struct level_file *world_file)
{
    if (!field_array(list, 1, LOAD_LIST_LIMIT)) {
        return false;
    }
    size_t files = 0;
    for (size_t i = 0; i < json_array_size(list.value); i++) {
        struct field piece = field_item(&list, i);
        files += has_key(piece, "grid") || count_mesh_keys(piece) > 0;
        if (files > LOAD_GRID_COUNT_LIMIT) {
            return field_fail(piece, "a world may have at most %d grids and meshes",
                              LOAD_GRID_COUNT_LIMIT);
        }
        if (!read_piece(piece, world_file)) {
            return false;
        }
    }
    return true;
}

bool load_resolve_height(struct field field, const struct ground_index *ground,
                         struct point3 *point)
{
    return point->y != POINT_TOPMOST || ground_index_topmost(ground, xz_of(*point), &point->y) ||
           field_fail(field, "there is no ground at this [x, z] to give it a height; write "
                             "[x, y, z]");
}

bool load_resolve_heights(struct field list, const struct ground_index *ground,
                          point3_array *points)
{
    for (size_t i = 0; i < points->count; i++) {
        if (!load_resolve_height(field_item(&list, i), ground, &points->items[i])) {
            return false;
        }
    }
    return true;
}
