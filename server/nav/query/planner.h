// The interface between a query and the planner that serves it.
//
// A planner bakes a level for one radius, and finds routes in it. The stages that every planner
// shares, such as snapping, casts and stepping out, see only what this header declares.
#pragma once

#include "nav/links/links.h"

struct draped_legs;
struct path_query;
struct zone_grid;

// A level as baked for one radius. Queries only read it, so many threads can share it. It is the
// first member of each planner's own bake.
struct baked_level {
    const struct planner *planner;
    const struct world *world;
    int32_t radius_mm;
    const struct links *links;
    // The island of each node of the links.
    const uint32_t *link_node_islands;
    // This may be NULL if the ground is flat.
    const struct draped_legs *draped_legs;
    // True if all the ground is at one height.
    bool single_floor;
    // This leaves out a grid, which all radii share.
    size_t memory_bytes;
};

struct bake_request {
    const struct world *world;
    int32_t radius_mm;
    const struct nav_options *options;
    // The world's only grid as it is now painted. Only a planner that `paints_cells` reads it.
    struct zone_grid *grid;
};

struct planner {
    // If this is false, the static objects are in the obstacle set along with the dynamic ones.
    bool bakes_static_objects;
    // True if the planner searches the cells of the world's only grid, so that they can be painted.
    bool paints_cells;

    // Returns NULL with the cause in `error`.
    struct baked_level *(*bake)(const struct bake_request *request, struct error *error);
    void (*destroy)(struct baked_level *level);
    struct nav_report (*report)(const struct baked_level *level);

    // These create and free the planner's working space in a query. The first returns the terrain
    // that is part of it.
    struct terrain *(*init_query)(struct path_query *query, const struct baked_level *level);
    void (*finish_query)(struct path_query *query);
    // Returns the number of the island that holds a cell. `state` is the context's `planner_state`.
    uint32_t (*island_of)(const void *state, uint32_t cell);
    // Returns the point to head for: the goal, or a point near it on the start's island.
    struct waypoint (*find_target)(struct path_query *query);
    // Works on the query's current phase, which is not QUERY_DONE.
    void (*step)(struct path_query *query);

    // Rebuilds what edits have left stale, under the query's budget. This alone writes to the bake,
    // so no other thread may be querying. It is NULL if the bake never goes stale.
    void (*refresh)(struct path_query *query);
};
