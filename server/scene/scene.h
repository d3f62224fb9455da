// A world with its planner and no server: what `wend path`, `wend check` and the planner's
// library work on.
//
// It keeps the dynamic objects by their ids, takes edits, and bakes each radius when first asked.
// Time does not pass here, so a patrolling object stands at its `at`.
#pragma once

#include "scene/bake.h"
#include "shared/cli/edit_line.h"

struct scene_object {
    // NULL in a slot that is free.
    char *id;
    struct obstacle obstacle;
    point3_array patrol;
};

enum link_change {
    LINK_UNCHANGED,
    LINK_OPENED,
    LINK_CLOSED,
};

struct scene {
    struct world *world;
    struct nav *nav;
    struct nav_choice choice;
    struct bake bake;
    // The time spent baking, or reading bakes from the cache.
    int64_t bake_ns;
    // The radii that `nav` holds.
    ARRAY(int32_t) radii_mm;
    // The dynamic objects. An index here is the object's id in `nav`.
    ARRAY(struct scene_object) objects;
    ARRAY(uint32_t) free_slots;
    // By link.
    ARRAY(enum link_change) link_changes;
    // JSON objects that serve as hash tables: from a name to an index in `objects`, in the world's
    // objects and in its models.
    json_t *dynamic_indices;
    json_t *static_indices;
    json_t *model_indices;
};

struct scene_options {
    struct nav_choice choice;
    // These are as in struct nav_options.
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

// Is an edge of the world's object at that index open, after the edits so far?
bool scene_edge_passable(const struct scene *scene, size_t object, size_t edge);

// The length that is reported for a path: along its points, in three dimensions.
int64_t scene_length_mm(const struct point3 *points, size_t count);
