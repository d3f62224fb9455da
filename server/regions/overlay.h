// Unions and differences of areas, by GEOS.
//
// The work is in floating point, and only overlay_snap rounds, so errors do not add up. Each
// function consumes the areas that it is given. A failure yields NULL, which the others pass on, so
// only overlay_snap needs checking.
#pragma once

#include "regions/fine.h"
#include "regions/region.h"
#include "shared/base/error.h"
#include "world/world.h"

#define GEOS_USE_ONLY_R_API
#include <geos_c.h>

struct overlay {
    GEOSContextHandle_t geos;
    // The last error that GEOS reported.
    struct error failure;
};

typedef ARRAY(GEOSGeometry *) area_array;

// The overlay must stay at one address until it is finished.
void overlay_init(struct overlay *overlay);
void overlay_finish(struct overlay *overlay);

// Both take a simple ring of either winding.
GEOSGeometry *overlay_polygon(struct overlay *overlay, const struct point2 *points, size_t count);
GEOSGeometry *overlay_fine_polygon(struct overlay *overlay, const struct fine_point *points,
                                   size_t count);

GEOSGeometry *overlay_region(struct overlay *overlay, const struct region *region);
// Returns the area of a polygon less its holes, or of a grid's walkable cells.
GEOSGeometry *overlay_ground(struct overlay *overlay, const struct world_ground *ground);

// Both leave the array empty.
GEOSGeometry *overlay_unite(struct overlay *overlay, area_array *areas);
GEOSGeometry *overlay_subtract(struct overlay *overlay, GEOSGeometry *area, area_array *cuts);

// Replaces `region` with the area, rounded to the millimetre. That moves an edge by 0.71 mm at
// most, and drops whatever is left with no width.
bool overlay_snap(struct overlay *overlay, GEOSGeometry *area, struct region *region,
                  struct error *error);

// Rounds crossing segments to the millimetre, and replaces `region` with every face that they
// enclose. `ends` has two points for each segment. Faces of this region may share edges.
bool overlay_enclose(struct overlay *overlay, const fine_array *ends, struct region *region,
                     struct error *error);

// Adds segments to a region as edges within it, so that its triangles do not cross them. `ends` has
// two points for each. Where one crosses an edge of the region, that edge moves by 0.71 mm at most.
// The result has a ring of two points for each stretch of a segment, and is only for triangulating.
bool overlay_divide(struct overlay *overlay, const point2_array *ends, struct region *region,
                    struct error *error);
