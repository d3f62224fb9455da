// What a `nav` holds, which only the files that implement nav.h see.
#pragma once

#include "nav/nav.h"
#include "nav/planners/cost_grids.h"
#include "nav/planners/planners.h"
#include "nav/query/query.h"
#include "nav/query/steering_ground.h"

// What the queries for agents of one radius read.
struct nav_radius {
    struct baked_level *level;
    // All the objects that the bake leaves out, and the static objects alone.
    struct obstacle_set obstacles;
    struct obstacle_set statics;
    // Its place in the `radii` of its `nav`.
    size_t index;
    // The working space of the calls that take the `nav` and no handle.
    struct path_query query;
    // The owner has seen the bake up to date since the last repaint, so no job writes to it.
    bool is_fresh;
};

struct nav {
    const struct world *world;
    struct nav_options options;
    const struct planner *planner;
    ARRAY(struct nav_radius *) radii;
    // Counts the calls of nav_forget_radii.
    uint64_t generation;
    // The dynamic objects by id, kept for radii that are baked later. An unused id has no shape.
    ARRAY(struct obstacle) obstacles;
    // An object's id in an obstacle set is the caller's id plus this. Static objects that are not
    // baked have the lower ids.
    uint32_t first_dynamic;
    // For each of the world's objects and one more, the number of its first link.
    index_array first_links;
    ARRAY(bool) passable;
    cost_grids grids;
    struct nav_path spare_path;
    struct nav_steering steering;
    ARRAY(struct nav_job *) jobs;
    struct nav_guard guard;
    // True once there has been a query handle. From then on no edit leaves a bake stale.
    bool is_shared;
};

// The radius must have been prepared.
struct nav_radius *nav_prepared_radius(const struct nav *nav, int32_t radius_mm);

// Call this before a repaint. It pauses the jobs, and lets them keep the cells that they began
// with.
void nav_begin_repaint(struct nav *nav);
