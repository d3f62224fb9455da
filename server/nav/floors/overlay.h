// Unions and differences of areas, by GEOS.
//
// The work is in floating point, and only overlay_snap rounds, so errors do not add up. Each
// function consumes the areas that it is given. A failure yields NULL, which the others pass on, so
// only overlay_snap needs checking.
#pragma once

#include "nav/floors/region.h"
#include "shared/base/error.h"

#define GEOS_USE_ONLY_R_API
#include <geos_c.h>

struct overlay {
    GEOSContextHandle_t geos;
    // The last error that GEOS reported.
    struct error failure;
};

// A point that need not be on a whole millimetre.
struct overlay_point {
    double x;
    double z;
};

typedef ARRAY(GEOSGeometry *) area_array;

// The overlay must stay at one address until it is finished.
void overlay_init(struct overlay *overlay);
void overlay_finish(struct overlay *overlay);

// Both take a simple ring of either winding.
GEOSGeometry *overlay_polygon(struct overlay *overlay, const struct point2 *points, size_t count);
GEOSGeometry *overlay_fine_polygon(struct overlay *overlay, const struct overlay_point *points,
                                   size_t count);

GEOSGeometry *overlay_region(struct overlay *overlay, const struct region *region);

// Both leave the array empty.
GEOSGeometry *overlay_unite(struct overlay *overlay, area_array *areas);
GEOSGeometry *overlay_subtract(struct overlay *overlay, GEOSGeometry *area, area_array *cuts);

// Replaces `region` with the area, rounded to the millimetre. That moves an edge by 0.71 mm at
// most, and drops whatever is left with no width.
bool overlay_snap(struct overlay *overlay, GEOSGeometry *area, struct region *region,
                  struct error *error);
