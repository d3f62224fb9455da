// A world with its planner and no server: what `wend path`, `wend check` and the planner's
// library work on.
//
// It keeps the dynamic objects by their ids, takes edits, and bakes each radius when first asked.
// Time does not pass here, so a patrolling object stands at its `at`.
#pragma once

#include "scene/bake.h"
#include "shared/cli/edit_line.h"
#include "world/objects.h"

struct scene {
    struct world *world;
    struct nav *nav;
    struct nav_choice choice;
    struct bake bake;
    // The time spent finding the ground and baking, or reading those from the cache.
    int64_t bake_ns;
    // The radii that `nav` holds.
    ARRAY(int32_t) radii_mm;
    // An id here is also the object's id in `nav`, which holds the dynamic ones.
    struct objects objects;
};

struct scene_options {
    struct nav_choice choice;
    // These are as in struct nav_options and struct baking_options.
    bool four_moves;
    int threads;
    const char *cache_directory;
};

// The scene destroys the world.
struct scene *scene_create(struct world *world, const struct scene_options *options);
void scene_destroy(struct scene *scene);

// Call this before each use of `nav` with a radius: it may drop the other radii.
bool scene_prepare(struct scene *scene, int32_t radius_mm, struct error *error);

// An edit that fails changes nothing.
bool scene_edit(struct scene *scene, const struct edit_line *edit, struct error *error);

// The length that is reported for a path: along its points, in three dimensions.
int64_t scene_length_mm(const struct point3 *points, size_t count);
