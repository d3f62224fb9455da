// Level files that are laid out in cells: Moving AI maps, Tiled maps and worlds, LDtk projects, ROS
// maps and images.
//
// A world file names one as the "grid" of a piece of ground. A level file may also be loaded in
// place of a world file, and then has the default options.
#pragma once

#include "baking/options.h"
#include "load/file.h"
#include "load/named_areas.h"

enum {
    LEVEL_DEFAULT_CELL_MM = 1000,
};

#define LEVEL_HEIGHTMAP_ADVICE \
    "name a heightmap in a world file, as {\"heightmap\": FILE, \"size\": [x, y, z]}"

// The cost of the cells that a Moving AI map marks with one letter.
struct letter_cost {
    char letter;
    int32_t cost;
};

struct level_file {
    const char *path;
    // The caller owns the text.
    const file_text *text;
    // If the caller has parsed the text as JSON, these are the result and what it took.
    json_t *document;
    struct json_budget budget;
    struct world *world;
    named_area_array *named_areas;
    struct error *error;
    const struct baking_options *baking;

    // The remaining fields are the options that the world file gives for this piece.
    bool has_cell;
    int32_t cell_mm;
    struct point3 origin;
    bool has_unknown;
    bool unknown_is_free;
    bool has_collision_names;
    ARRAY(const char *) collision_names;
    // If `has_project` is true and the path is NULL, a Tiled map is read with no project.
    bool has_project;
    char *project_path;
    ARRAY(struct letter_cost) costs;
    // This names one of an LDtk project's worlds, or is NULL.
    const char *world_name;
};

struct level_format {
    // Errors use this name, such as "a Tiled map".
    const char *name;
    // Both lists end with NULL. `keys` are those that a piece of this format may have.
    const char *const *extensions;
    const char *const *keys;
    // Adds the level to the world. Its error omits the path. It is NULL if the build lacks it.
    bool (*read)(const struct level_file *level);
    // This meson option adds the format to the build.
    const char *feature;
};

// Identifies a file's format by its extension, or else by its first bytes. Returns NULL for JSON,
// which may be a world file or a Tiled map, and for anything unknown.
const struct level_format *level_format_of(const char *path, const file_text *text);
// Identifies parsed JSON by its keys. Returns NULL for a world file.
const struct level_format *level_format_of_json(const json_t *document);
const struct level_format *level_format_tiled(void);
bool level_is_ros_map(const char *path);

bool level_read(const struct level_file *level, const struct level_format *format);

// These are the formats' readers. The functions after them are for their use.
bool grid_map_read(const struct level_file *level);
bool tiled_read(const struct level_file *level);
bool tiled_world_read(const struct level_file *level);
bool ldtk_read(const struct level_file *level);
bool ros_map_read(const struct level_file *level);
bool picture_map_read(const struct level_file *level);

// Fails if a grid of this size is too large.
bool level_check_grid(int64_t columns, int64_t rows, struct error *error);
// Fails in the same way, and also if the world's grids would have too many cells in all.
bool level_check_size(const struct level_file *level, int64_t columns, int64_t rows);

// Adds a grid with every cell blocked, whose first cell lies `offset` from the piece's origin.
// Returns NULL if it is too large or too far out. The pointer is valid until more ground is added.
struct world_grid *level_add_grid(const struct level_file *level, int64_t columns, int64_t rows,
                                  int32_t cell_mm, struct point2 offset);

bool level_has_walkable_cell(const struct world_grid *grid);

void level_warn(const struct level_file *level, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
