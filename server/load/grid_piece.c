#include "load/level.h"
#include "load/load_limits.h"
#include "load/sections.h"

#include <string.h>

static bool read_cell(struct field cell, int32_t *cell_mm)
{
    if (!field_milli(cell, 1, LOAD_CELL_SIZE_LIMIT_MM, cell_mm)) {
        return false;
    }
    // Any other length is rounded once, but this error would grow with every cell.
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

static bool read_collision(struct field collision, struct level *level)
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

static bool read_costs(struct field costs, struct level *level)
{
    if (!json_is_object(costs.value)) {
        return field_mismatch(costs, "an object such as {\"S\": 3}");
    }
    for (void *at = json_object_iter(costs.value); at;
         at = json_object_iter_next(costs.value, at)) {
        const char *key = json_object_iter_key(at);
        struct field entry = field_key(&costs, key);
        struct letter_cost priced = {.letter = key[0]};
        if (key[0] <= ' ' || key[0] > '~' || key[1] != '\0') {
            return field_fail(entry, "a key is the one character that marks a kind of cell");
        }
        if (!field_cost(entry, &priced.cost)) {
            return false;
        }
        ARRAY_PUSH(level->costs, priced);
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

static bool read_options(struct field piece, struct level *level)
{
    struct field cell = field_key(&piece, "cell");
    struct field origin = field_key(&piece, "origin");
    struct field unknown = field_key(&piece, "unknown");
    struct field collision = field_key(&piece, "collision");
    struct field costs = field_key(&piece, "costs");
    bool read = (!cell.value || read_cell(cell, &level->cell_mm)) &&
                (!origin.value || field_point(origin, &level->origin)) &&
                (!unknown.value || read_unknown(unknown, &level->unknown_is_free)) &&
                (!collision.value || read_collision(collision, level)) &&
                (!costs.value || read_costs(costs, level));
    level->has_unknown = unknown.value != NULL;
    if (level->origin.y == POINT_TOPMOST) {
        level->origin.y = 0;
    }
    return read;
}

static bool blame_file(struct field name, const char *path)
{
    error_prefix(name.error, "%s", path);
    return field_blame(name);
}

static bool read_file(struct field piece, struct level *level, file_text *text)
{
    struct field name = field_key(&piece, "grid");
    if (!file_read_linked(level->path, text, piece.error)) {
        return blame_file(name, level->path);
    }
    if (file_is_mesh(level->path)) {
        return field_fail(name, "this is a 3D file; name it with \"mesh\", not \"grid\"");
    }
    const struct level_format *format = level_format_of(level->path, text);
    if (!format && file_text_opens_with(text, "{")) {
        format = level_format_tiled();
    }
    if (!format) {
        error_set(piece.error, "a grid is a Moving AI map, a Tiled map, a ROS map or an image, and "
                               "this file is none of them");
        return blame_file(name, level->path);
    }
    return check_keys(piece, format) && read_options(piece, level) &&
           (level_read(level, format) || blame_file(name, level->path));
}

bool load_grid_piece(struct field piece, const char *world_path, struct world *world)
{
    const char *relative = NULL;
    if (!field_text(field_key(&piece, "grid"), &relative)) {
        return false;
    }
    char *path = file_resolve(world_path, relative);
    file_text text = {0};
    struct level level = {
        .path = path,
        .text = &text,
        .world = world,
        .error = piece.error,
        .cell_mm = LEVEL_DEFAULT_CELL_MM,
    };
    bool read = read_file(piece, &level, &text);
    ARRAY_FREE(level.collision_names);
    ARRAY_FREE(level.costs);
    ARRAY_FREE(text);
    free(path);
    return read;
}
