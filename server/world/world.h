// A world's description, all in integers: its ground, models and objects.
//
// Loaders fill one in and validate it. The planner and the simulation only read it.
#pragma once

#include "shared/base/text_limits.h"
#include "shared/geometry/cost.h"
#include "shared/geometry/outline.h"
#include "shared/motion/leg_kind.h"
#include "world/mesh.h"
#include "world/mesh_ground.h"

enum {
    WORLD_DEFAULT_RADIUS_MM = 400,
    WORLD_DEFAULT_HEIGHT_MM = 1800,
    WORLD_DEFAULT_BYPASS_WIDTH_MM = 2000,
};

enum ground_kind {
    GROUND_POLYGON,
    GROUND_GRID,
    GROUND_MESH,
};

// Cell (column c, row r) covers [c, c + 1] x [r, r + 1] cell sizes from the origin.
struct world_grid {
    int32_t columns;
    int32_t rows;
    int32_t cell_mm;
    struct point2 origin;
    // Each cell's kind, row by row. 0 is blocked, and anything else is walkable.
    uint8_t *cells;
    // Item k - 1 is what a metre of kind k costs, in thousandths. While the array is empty, every
    // walkable cell costs COST_PLAIN. See costs.h.
    ARRAY(int32_t) costs;
};

// A piece of ground. Polygons and grids are level, and those at one height are united into a floor.
// A mesh's `y` is that of its lowest point.
struct world_ground {
    enum ground_kind kind;
    int32_t y;
    // The piece is part of the world's `mesh_ground`, as every mesh is.
    bool is_joined;
    // The first ring is a polygon's boundary and the rest are holes. polygon_normalise made each.
    ARRAY(point2_array) rings;
    struct world_grid grid;
    struct world_mesh *mesh;
};

// The sides on which a character may step off an edge, as seen walking from `from` to `to`.
enum bypass {
    BYPASS_NONE = 0,
    BYPASS_LEFT = 1,
    BYPASS_RIGHT = 2,
    BYPASS_BOTH = BYPASS_LEFT | BYPASS_RIGHT,
};

// These are the names that a world file uses. The list ends with NULL.
extern const char *const BYPASS_NAMES[];

// A walkable edge of an authored graph. `from` and `to` are different nodes of its model.
struct world_edge {
    uint32_t from;
    uint32_t to;
    bool passable;
    bool one_way;
    enum bypass bypass;
    int32_t bypass_width_mm;
    // Wider characters may not use the edge. INT32_MAX means no limit.
    int32_t max_radius_mm;
    enum leg_kind kind;
    // Characters take the edge at this speed, or at their own if it is 0.
    int32_t speed_mm_s;
    // Only characters that hold the key `lock` may take the edge.
    bool has_lock;
    uint32_t lock;
    // This is 0 for an edge that costs its length, so read it through world_edge_cost.
    int32_t cost;
};

// Returns what a metre of an edge costs, in thousandths.
static inline int32_t world_edge_cost(const struct world_edge *edge)
{
    return edge->cost != 0 ? edge->cost : COST_PLAIN;
}

struct world_model {
    // The name is NULL for a model that is written inside an object.
    char *name;
    // The shape is NULL for a model that is only a graph.
    struct shape *shape;
    point3_array nodes;
    ARRAY(struct world_edge) edges;
    // The shape is the footprint of a mesh file, and release 0.1 may have found other vertices in
    // that file. Neither is stored.
    bool is_from_mesh;
    bool was_misread;
};

struct world_object {
    char *id;
    // This is an index into the world's models.
    size_t model;
    struct point3 at;
    int32_t yaw_mdeg;
    // A dynamic object's model has a shape and no graph.
    bool dynamic;
    // A dynamic object follows this loop. It is empty if the object does not patrol.
    point3_array patrol;
    int32_t patrol_speed_mm_s;
    // This is all zeros for a static object. A sensor is always dynamic.
    struct object_filter filter;
};

// An area gives a cost to the ground within an outline and a range of heights. It overrules the
// costs of grids and meshes, and of the areas before it. It does not apply to edges.
struct world_area {
    // polygon_normalise made the ring.
    point2_array ring;
    // The range includes both ends. On every storey, it is plus and minus COORDINATE_LIMIT_MM.
    int32_t low_y;
    int32_t high_y;
    // This is what a metre costs, in thousandths. It is never 0.
    int32_t cost;
};

struct world {
    // The radii are in ascending order, and a loaded world has at least one.
    ARRAY(int32_t) radii_mm;
    // The default is the first radius that the file lists.
    int32_t default_radius_mm;
    int32_t height_mm;
    // Characters pass through each other, unless a host makes them solid.
    bool is_passable;
    ARRAY(struct world_ground) ground;
    // ground_import finds this from the meshes, and the flat pieces that meet them. It is NULL
    // until then, and in a world with no mesh.
    struct mesh_ground *mesh_ground;
    // The world comes from a recording that was made on ground found with voxels.
    bool had_voxel_ground;
    ARRAY(struct world_area) areas;
    ARRAY(struct world_model) models;
    ARRAY(struct world_object) objects;
    // The last this many objects, and as many models, are a level's named areas. This is not
    // stored.
    size_t named_area_count;
    point3_array spawns;
    // For each spawn of a world file, whether it was written as [x, z]. This is not stored.
    ARRAY(bool) spawn_lacks_height;
    // Each warning names a file, and something in it that loaded but may be a mistake.
    ARRAY(char *) warnings;
};

// Returns an empty world with the default radius and height.
struct world *world_create(void);
void world_destroy(struct world *world);

// Returns a view of a world as release 0.1 read its files. The view borrows everything.
static inline struct world world_without_named_areas(const struct world *world)
{
    struct world view = *world;
    view.objects.count -= world->named_area_count;
    view.models.count -= world->named_area_count;
    return view;
}

// Returns an object's obstacle in its initial pose. The shape is borrowed, and may be NULL.
struct obstacle world_obstacle(const struct world *world, const struct world_object *object);

// Returns the world position of a node of an object's graph.
struct point3 world_node(const struct world *world, const struct world_object *object,
                         uint32_t node);
