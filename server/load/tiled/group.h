// Reads the maps that make one level: a Tiled map by itself, or all those of a Tiled world or an
// LDtk project. They share their limits, and what `collision` names may be in any of them.
#pragma once

#include "load/level.h"
#include "load/tiled/layout.h"
#include "shared/base/hash_map.h"

// All zeros is a group with no map yet.
struct map_group {
    size_t map_count;
    struct tiled_layout first_layout;
    // Bit i is set once something has matched the level's collision name i.
    uint64_t matched;
    // These are the names to suggest for one that has not.
    struct hash_map known_names;
    struct hash_map taken_ids;
    bool has_solid;
    bool has_ground;
    // Limits on these counts bound the time that a level takes. A visit is that of a shape to a
    // cell.
    int64_t measured_tile_count;
    int64_t tile_count;
    int64_t visit_count;
    int64_t hexagon_count;
    size_t point_count;
    size_t area_point_count;
    size_t parsed_bytes;
};

// Where a map lies in its world.
struct map_place {
    // This goes in front of the ids of the map's objects.
    const char *name;
    // This is the corner of the map's picture, in the world's screen pixels.
    struct tiled_point pixel;
};

// Reads the map that `level` holds. `place` is NULL for a map that is in no world.
bool map_group_add(struct map_group *group, const struct level_file *level,
                   const struct map_place *place);
// Checks and warns once every map has been added. `advice` says how to mark what is solid.
bool map_group_complete(const struct map_group *group, const struct level_file *level,
                        const char *advice);
void map_group_finish(struct map_group *group);

#define TILED_SOLID_ADVICE \
    "Call a layer \"collision\", or name the solid ones with \"collision\" in a world file"
