// The ground that was found on all of a world's meshes together, before any radius is kept from its
// walls. It is flat arrays of integers. server/ground makes it.
//
// Floors lie over each other, so the ground is divided into sheets. A sheet is a connected part of
// the ground within a rectangle, and nowhere lies over itself. Within one sheet, a height is thus a
// function of x and z, and a radius can be kept from the walls in plan alone. Sheets join where the
// ground crosses the borders of their rectangles.
#pragma once

#include "shared/base/indices.h"
#include "shared/geometry/cost.h"
#include "world/box_tree.h"
#include "world/large_array.h"
#include "world/triangle_grid.h"

#define MESH_NONE UINT32_MAX
#define MESH_NEIGHBOURS (UINT32_C(1) << 31)

enum {
    // A floor reaches this far beyond its ground, under walls and furniture.
    MESH_FRINGE_MM = 1200,
    // A path may run this far above or below the ground. So stairs whose steps are no higher than
    // this are treated as a ramp.
    MESH_TOLERANCE_MM = 250,
    // A smaller island is no ground.
    MESH_LEAST_ISLAND_MM2 = 100 * 1000,
};

// Returns how far a wall may stray from the true edge of the ground.
static inline double mesh_wall_tolerance_mm(bool is_navmesh)
{
    return is_navmesh ? 0.5 : 5;
}

// The corners run anticlockwise as seen from above.
struct mesh_triangle {
    struct point3 corners[3];
};

// An entry is the way into a facet by the side that lies opposite one of its corners.
static inline uint32_t mesh_entry(uint32_t facet, uint32_t far_corner)
{
    return facet << 2 | far_corner;
}

static inline uint32_t mesh_entry_facet(uint32_t entry)
{
    return entry >> 2;
}

static inline uint32_t mesh_entry_corner(uint32_t entry)
{
    return entry & 3;
}

// A straight stretch of the ground's boundary, with the ground on its left. One that has no length
// stands for a thin post.
struct mesh_wall {
    struct point2 from;
    struct point2 to;
    // These are the walls that end at `from` and start at `to`, or MESH_NONE.
    uint32_t previous;
    uint32_t next;
};

// The part of a wall that bounds one sheet, by distance from the wall's start.
struct wall_part {
    uint32_t wall;
    int32_t from_mm;
    int32_t to_mm;
};

struct mesh_sheet {
    struct bounds bounds;
    // The sheet's entries in `sheet_facets` are consecutive, and form one box tree.
    uint32_t first_facet;
    uint32_t facet_count;
    uint32_t first_wall_part;
    uint32_t wall_part_count;
    // If the sheet is level, this is its height.
    int32_t y;
    bool is_level;
    // The sheet's island has no room for a character of the world's default radius.
    bool is_ledge;
    // These two are as in `struct world_mesh`.
    bool is_navmesh;
    int32_t inset_mm;
};

enum axis {
    AXIS_X,
    AXIS_Z,
};

static inline int32_t *coordinate_of(struct point2 *point, enum axis axis)
{
    return axis == AXIS_X ? &point->x : &point->z;
}

static inline int32_t coordinate(struct point2 point, enum axis axis)
{
    return axis == AXIS_X ? point.x : point.z;
}

static inline enum axis other_axis(enum axis axis)
{
    return axis == AXIS_X ? AXIS_Z : AXIS_X;
}

// A stretch of a border where the ground passes from one sheet to another.
struct mesh_border {
    // The first sheet lies towards the lower coordinates.
    uint32_t sheets[2];
    // One crosses the border along this axis, at the coordinate `at`.
    enum axis axis;
    int32_t at;
    // The stretch covers these coordinates of the other axis.
    int32_t from;
    int32_t to;
};

// A way off a ledge, for characters up to some radius.
struct mesh_drop {
    struct point3 from;
    struct point3 to;
    int32_t max_radius_mm;
};

struct mesh_ground {
    // A facet is a triangle of ground. The entries of `sheet_facets` and `fringe_tree` index these.
    ARRAY(struct mesh_triangle) facets;
    // For each facet of ground, the one on which a line crosses it. That is the whole of its
    // triangle in the level, unless other ground lies on that triangle. It is then the facet
    // itself.
    index_array walked_facets;
    // Item 3i + j says where a line goes when it leaves the walked facet i by its side j. It is the
    // entry to a facet that has the same side, or MESH_NONE, or else MESH_NEIGHBOURS plus the start
    // of a list in `neighbours`.
    index_array twins;
    // Each list has the entries to the facets that run along part of a side, perhaps a step higher
    // or lower. It ends with MESH_NONE.
    index_array neighbours;
    // For each facet, what a metre of it costs. It is empty if no mesh has costs, so read it
    // through mesh_facet_cost.
    ARRAY(int32_t) facet_costs;
    ARRAY(struct mesh_wall) walls;
    ARRAY(struct wall_part) wall_parts;
    ARRAY(struct mesh_sheet) sheets;
    box_array sheet_tree;
    box_array sheet_facets;
    // Each sheet also has a grid of its facets, which is quicker for a point.
    ARRAY(struct triangle_grid) sheet_grids;
    struct tile_lists tiles;
    ARRAY(struct mesh_border) borders;
    // This tree holds the level's upward triangles that are ground only in part, or not at all.
    box_array fringe_tree;
    // The loader makes edges of these, so nothing else reads them.
    ARRAY(struct mesh_drop) drops;
    // This is the highest step of any mesh.
    int32_t climb_mm;
    // This many faces and spots were too crowded to be ground, one of them here.
    uint32_t crowded_count;
    struct point3 crowded_at;

    // If the ground came from a cache, all its arrays lie in this.
    struct file_mapping mapping;
    // This hash of the input identifies the ground in a cache.
    uint64_t hash[2];
    // How long it took to find the ground, or to read it from a cache.
    int64_t import_ns;
};

// Accepts NULL.
void mesh_ground_destroy(struct mesh_ground *ground);

// Returns what a metre of a facet costs, in thousandths. That is never 0.
static inline int32_t mesh_facet_cost(const struct mesh_ground *ground, uint32_t facet)
{
    return ground->facet_costs.count > 0 ? ground->facet_costs.items[facet] : COST_PLAIN;
}

// Returns, for each sheet, the indices of its borders.
index_array *mesh_list_borders(const struct mesh_ground *ground);
void mesh_free_borders(const struct mesh_ground *ground, index_array *borders);

// A relief gives the height at any point of a sheet. The relief of level ground has only a `y`.
struct relief {
    const struct mesh_ground *ground;
    // These are all the sheet's facets, or those under some part of it.
    struct box_run facets;
    int32_t y;
    uint32_t sheet;
};

// A relief with no pointers, for one triangle of a floor.
struct listed_relief {
    // This is MESH_NONE for ground that is no part of the mesh ground.
    uint32_t sheet;
    // This is a run of the floor's own facets. With a `count` of 0 the triangle is level at `y`,
    // and with MESH_NONE it has all the facets of its sheet.
    uint32_t first;
    uint32_t count;
    int32_t y;
};

typedef ARRAY(struct listed_relief) listed_reliefs;

struct relief mesh_relief(const struct mesh_ground *ground, const struct mesh_sheet *sheet);

// Returns the highest facet at a point, and sets `*y` to its height there. Returns MESH_NONE, and
// leaves `*y` alone, if there is none.
uint32_t relief_facet(const struct relief *relief, struct point2 point, int32_t *y);
// Returns the height at a point. If no facet covers the point, the nearest one gives the height.
int32_t relief_height(const struct relief *relief, struct point2 point);

static inline struct box_run mesh_sheet_facets(const struct mesh_ground *ground,
                                               const struct mesh_sheet *sheet)
{
    return (struct box_run){ground->sheet_facets.items + sheet->first_facet, sheet->facet_count};
}

// Does a sheet have ground within `reach_mm` of a point in plan?
bool mesh_sheet_reaches(const struct mesh_ground *ground, const struct mesh_sheet *sheet,
                        struct point2 point, int32_t reach_mm);

// Finds the floor over or under a point that is nearest to it in height. A floor reaches as far as
// the level's triangles do, within the fringe. A point that is within a step of a triangle belongs
// to it even where no one can stand, as under a low roof. Otherwise a ledge is a floor only where
// there is no other. A tie goes to the lower.
bool mesh_floor_near(const struct mesh_ground *ground, struct point3 point, int32_t *y);

// Does a point lie, within a step, on a ledge or on an island that is too small for a radius?
bool mesh_is_ledge(const struct mesh_ground *ground, struct point3 point, int32_t radius_mm);
