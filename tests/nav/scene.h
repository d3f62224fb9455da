// Small random worlds, made to be awkward. One seed gives one world.
#pragma once

#include "oracle/storey.h"

enum {
    // The ground lies within a square of this size.
    SCENE_SIDE_MM = 24000,
    SCENE_STOREY_MM = 3000,
};

enum scene_kind {
    // One rectangle with nothing static on it.
    SCENE_OPEN,
    // Oblique pieces with holes, and static objects.
    SCENE_OBLIQUE,
    // A grid full of pinches.
    SCENE_GRID,
    // Everything is square and on a lattice, so margins often touch exactly and no gap is narrow.
    SCENE_LATTICE,
    // Floors above one another, joined by stairs.
    SCENE_STACKED,
    // Islands joined by bridges.
    SCENE_BRIDGES,
    // A grid with terrain costs, which zones serve. Its paths are cheap, and need not be short.
    SCENE_COSTS,
    SCENE_KIND_COUNT,
};

struct scene {
    enum scene_kind kind;
    uint64_t seed;
    uint64_t random;
    // The square's low corner, on the lowest floor. Some scenes lie 400 km out.
    struct point3 origin;
    int32_t storey_count;
    // Its `radii_mm` are the sizes to try.
    struct world *world;
};

struct scene scene_create(enum scene_kind kind, uint64_t seed);
void scene_finish(struct scene *scene);

const char *scene_kind_name(enum scene_kind kind);

// A value from `low` to `high`, both included.
int32_t scene_draw(struct scene *scene, int32_t low, int32_t high);
// True one time in `times`.
bool scene_chance(struct scene *scene, int32_t times);
// A point in the square, at the height of a floor.
struct point3 scene_draw_point(struct scene *scene);
// A new shape in a pose, often touching or inside one of `others`. The caller releases the shape.
struct obstacle scene_draw_obstacle(struct scene *scene, const obstacle_array *others);
// A ring whose points go once round `centre`, from `near_mm` to `far_mm` away.
point2_array scene_draw_star(struct scene *scene, struct point2 centre, int32_t near_mm,
                             int32_t far_mm);
