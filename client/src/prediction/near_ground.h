// The ground near a client's own character, as its tiles and the objects in view show it. Ground
// that is not known counts as open.
#pragma once

#include "client/src/prediction/tile_cache.h"
#include "shared/geometry/outline.h"
#include "shared/geometry/profile.h"
#include "shared/motion/steering_ground.h"

// A convex piece of an object or of another character, grown by the radius.
struct ground_body {
    struct bounds bounds;
    // It is in the way of a character whose feet are strictly between these heights.
    int32_t low_y;
    int32_t high_y;
    // Its walls are a run of `body_walls`.
    uint32_t first;
    uint32_t count;
};

// A wall that a cast may meet. `body` is NULL for one from a tile.
struct ground_candidate {
    const struct ground_wall *wall;
    const struct ground_body *body;
};

// Set the first three fields, and zero the rest.
struct near_ground {
    const struct tile_cache *tiles;
    int32_t radius_mm;
    int32_t headroom_mm;
    // Only the first `heeded_count` bodies are in the way.
    ARRAY(struct ground_body) bodies;
    size_t heeded_count;
    ARRAY(struct ground_wall) body_walls;
    // The links near by. Each that is no step has its index here for a number.
    ground_link_array links;
    // Working space.
    ARRAY(struct ground_candidate) candidates;
    struct profile profile;
    struct outline outline;
    struct steering_scratch scratch;
};

// Forgets the bodies, and takes the links that meet an area from the tiles.
void near_ground_begin(struct near_ground *ground, struct bounds area);
// Adds and heeds the pieces of an obstacle that meet an area.
void near_ground_add_obstacle(struct near_ground *ground, const struct obstacle *obstacle,
                              struct bounds area);
// Adds and heeds another character that stands at a point.
void near_ground_add_character(struct near_ground *ground, struct point3 at, int32_t radius_mm);
void near_ground_finish(struct near_ground *ground);

// Replaces the candidates with at least the walls, at any height, that meet an area.
void near_ground_gather_walls(struct near_ground *ground, struct bounds area);

// Finds the floor at a point that is nearest to it in height, if a facet shows one.
bool near_ground_find_floor(const struct near_ground *ground, struct point3 point, int32_t *y);

// These do what their namesakes in `struct steering_ground` describe. The first also frees a point
// that rounding has put just inside a wall.
bool near_ground_locate(struct near_ground *ground, struct point3 from, struct steering_spot *spot);
struct steering_hit near_ground_cast(struct near_ground *ground, struct point3 from,
                                     struct point2 to);

struct steering_ground near_ground_for_steering(struct near_ground *ground);
