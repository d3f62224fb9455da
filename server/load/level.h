// Level files that are laid out in cells: Moving AI maps, Tiled maps, ROS maps and images.
//
// A world file names one as a piece's "grid". Given in a world file's place, it takes the defaults.
#pragma once

#include "load/file.h"
#include "world/world.h"

enum {
    LEVEL_DEFAULT_CELL_MM = 1000,
};

// The cost of the cells that a Moving AI map marks with one letter.
struct letter_cost {
    char letter;
    int32_t cost;
};

struct level {
    const char *path;
    // Borrowed.
    const file_text *text;
    struct world *world;
    struct error *error;

    // What the piece asks for.
    int32_t cell_mm;
    struct point3 origin;
    bool has_unknown;
    bool unknown_is_free;
    bool has_collision_names;
    ARRAY(const char *) collision_names;
    ARRAY(struct letter_cost) costs;
};

struct level_format {
    // "a Tiled map"
    const char *name;
    // Both lists end with NULL. `keys` are those that a piece of this format may have.
    const char *const *extensions;
    const char *const *keys;
    // Adds to the world. The error does not repeat the path. NULL if the format was left out.
    bool (*read)(const struct level *level);
    // The meson option that builds it.
    const char *feature;
};

// Tells a file's format by its name, or failing that by how it begins. Returns NULL for JSON, which
// may be a world file or a Tiled map, and for anything unknown.
const struct level_format *level_format_of(const char *path, const file_text *text);
const struct level_format *level_format_tiled(void);
bool level_is_ros_map(const char *path);

bool level_read(const struct level *level, const struct level_format *format);

// These are the formats' readers. The functions after them are for their use.
bool grid_map_read(const struct level *level);
bool tiled_read(const struct level *level);
bool ros_map_read(const struct level *level);
bool picture_map_read(const struct level *level);

// Fails if a grid of this size is too large.
bool level_check_grid(int64_t columns, int64_t rows, struct error *error);
// Also fails if it would take the world past that limit.
bool level_check_size(const struct level *level, int64_t columns, int64_t rows);

// Adds a grid with every cell blocked, whose first cell lies `offset` from the piece's origin.
// Returns NULL if it is too large or too far out. The result holds until more ground is added.
struct world_grid *level_add_grid(const struct level *level, int64_t columns, int64_t rows,
                                  int32_t cell_mm, struct point2 offset);

bool level_has_walkable_cell(const struct world_grid *grid);

void level_warn(const struct level *level, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
