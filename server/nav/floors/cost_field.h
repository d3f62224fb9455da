// What a metre costs at each point of a world's ground, from its areas, grids and meshes.
//
// Only a bake reads the field. It divides the floors along the lines where the cost changes (see
// cost_lines.h), and then asks for the cost of each triangle.
#pragma once

#include "regions/ring_index.h"
#include "world/world.h"

enum {
    // Where a grid's cost changes across more sides of cells than this, the field averages the
    // costs over squares of several cells.
    COST_RASTER_SIDE_LIMIT = 200 * 1000
};

// The costs of a grid.
struct cost_raster {
    const struct world_ground *ground;
    int32_t columns;
    int32_t rows;
    // A square is this many of the grid's cells wide.
    int32_t span;
    // The squares are listed row by row. One with no walkable cell has 0.
    int32_t *costs;
};

struct cost_field {
    const struct world *world;
    // These have an item for each of the world's areas.
    box_array area_tree;
    struct ring_index *outlines;
    ARRAY(struct cost_raster) rasters;
    // Paths may cross a change of cost at points that are at most this far apart.
    int32_t spacing_mm;
};

// Has the world an area, or a grid or a mesh with costs? Its edges play no part in this.
bool cost_field_is_needed(const struct world *world);

void cost_field_init(struct cost_field *field, const struct world *world);
void cost_field_finish(struct cost_field *field);

// Returns the cost that the last area at a point gives it, or 0 if there is no area.
int32_t cost_field_area_at(const struct cost_field *field, struct point3 point);

// Finds the facet of mesh ground that is within a step of a point, and moves the point to its
// height. Returns MESH_NONE if there is none.
uint32_t cost_field_facet_at(const struct cost_field *field, struct point3 *point);

// Returns the cost at a point of the ground, in thousandths.
int32_t cost_field_at(const struct cost_field *field, struct point3 point);

// A square that is blocked or off the raster has the plain cost, since other ground may lie there.
int32_t cost_raster_at(const struct cost_raster *raster, int32_t column, int32_t row);
