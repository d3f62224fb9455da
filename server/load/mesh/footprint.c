#include "load/mesh/footprint.h"

#include "shared/geometry/polygon.h"

#define GEOS_USE_ONLY_R_API
#include <geos_c.h>

enum {
    // Every corner of an outline costs time in each query that meets it.
    WANTED_POINTS = 48,
    FIRST_BATCH = 64,
    BATCH_LIMIT = 4096,
};

// Triangles are widened by this much, which gives vertical ones an area and closes cracks.
static const double PADDING_MM = 1;
static const double MITRE_LIMIT = 2;

static GEOSGeometry *make_line(GEOSContextHandle_t geos, const struct point3 corners[3])
{
    GEOSCoordSequence *sequence = GEOSCoordSeq_create_r(geos, 3, 2);
    for (unsigned i = 0; i < 3; i++) {
        GEOSCoordSeq_setXY_r(geos, sequence, i, corners[i].x, corners[i].z);
    }
    return GEOSGeom_createLineString_r(geos, sequence);
}

// The next four functions free the geometry that they are given, which may be NULL.
static GEOSGeometry *replace(GEOSContextHandle_t geos, GEOSGeometry *old, GEOSGeometry *fresh)
{
    if (old) {
        GEOSGeom_destroy_r(geos, old);
    }
    return fresh;
}

static GEOSGeometry *hull_of(GEOSContextHandle_t geos, GEOSGeometry *area)
{
    return replace(geos, area, area ? GEOSConvexHull_r(geos, area) : NULL);
}

static GEOSGeometry *grow(GEOSContextHandle_t geos, GEOSGeometry *area, double by_mm)
{
    return replace(geos, area,
                   area ? GEOSBufferWithStyle_r(geos, area, by_mm, 1, GEOSBUF_CAP_SQUARE,
                                                GEOSBUF_JOIN_MITRE, MITRE_LIMIT)
                        : NULL);
}

static GEOSGeometry *fill_holes(GEOSContextHandle_t geos, GEOSGeometry *area)
{
    if (!area || GEOSisEmpty_r(geos, area)) {
        return area;
    }
    int count = GEOSGetNumGeometries_r(geos, area);
    GEOSGeometry **parts = memory_alloc((size_t)count, sizeof *parts);
    for (int i = 0; i < count; i++) {
        const GEOSGeometry *rim = GEOSGetExteriorRing_r(geos, GEOSGetGeometryN_r(geos, area, i));
        parts[i] = GEOSGeom_createPolygon_r(geos, GEOSGeom_clone_r(geos, rim), NULL, 0);
    }
    GEOSGeometry *all =
        GEOSGeom_createCollection_r(geos, GEOS_GEOMETRYCOLLECTION, parts, (unsigned)count);
    free(parts);
    return replace(geos, area, replace(geos, all, GEOSUnaryUnion_r(geos, all)));
}

// Adds triangles from `*next` on, until `size` of them have reached outside the footprint so far.
static GEOSGeometry *add_batch(GEOSContextHandle_t geos, GEOSGeometry *footprint,
                               const struct soup *soup, size_t size, size_t *next)
{
    const GEOSPreparedGeometry *prepared = GEOSPrepare_r(geos, footprint);
    ARRAY(GEOSGeometry *) parts = {0};
    for (; *next < soup->corners.count && parts.count < size; *next += 3) {
        GEOSGeometry *plan = hull_of(geos, make_line(geos, &soup->corners.items[*next]));
        if (GEOSPreparedContainsProperly_r(geos, prepared, plan) == 1) {
            GEOSGeom_destroy_r(geos, plan);
        } else {
            ARRAY_PUSH(parts, grow(geos, plan, PADDING_MM));
        }
    }
    GEOSPreparedGeom_destroy_r(geos, prepared);
    ARRAY_PUSH(parts, footprint);
    GEOSGeometry *all = GEOSGeom_createCollection_r(geos, GEOS_GEOMETRYCOLLECTION, parts.items,
                                                    (unsigned)parts.count);
    ARRAY_FREE(parts);
    return fill_holes(geos, replace(geos, all, all ? GEOSUnaryUnion_r(geos, all) : NULL));
}

static GEOSGeometry *project_soup(GEOSContextHandle_t geos, const struct soup *soup)
{
    GEOSGeometry *footprint = GEOSGeom_createEmptyPolygon_r(geos);
    size_t size = FIRST_BATCH;
    for (size_t next = 0; footprint && next < soup->corners.count;) {
        footprint = add_batch(geos, footprint, soup, size, &next);
        size = (size_t)min_i64(2 * (int64_t)size, BATCH_LIMIT);
    }
    return footprint;
}

static void read_outline(GEOSContextHandle_t geos, const GEOSGeometry *area, point2_array *outline)
{
    outline->count = 0;
    if (!area || GEOSGeomTypeId_r(geos, area) != GEOS_POLYGON) {
        return;
    }
    const GEOSCoordSequence *rim = GEOSGeom_getCoordSeq_r(geos, GEOSGetExteriorRing_r(geos, area));
    unsigned size = 0;
    GEOSCoordSeq_getSize_r(geos, rim, &size);
    for (unsigned i = 0; i + 1 < size; i++) {
        double x = 0;
        double z = 0;
        GEOSCoordSeq_getXY_r(geos, rim, i, &x, &z);
        ARRAY_PUSH(*outline, (struct point2){(int32_t)lround(x), (int32_t)lround(z)});
    }
}

// Raises the tolerance of simplification until few points are left, and grows the outline by that
// tolerance so that nothing is cut off. A footprint that is already simple is unchanged.
static void simplify(GEOSContextHandle_t geos, const GEOSGeometry *footprint, point2_array *outline)
{
    for (int32_t slack_mm = 0; slack_mm <= SHAPE_EXTENT_LIMIT_MM; slack_mm += 2 + slack_mm / 2) {
        GEOSGeometry *simple =
            GEOSTopologyPreserveSimplify_r(geos, footprint, slack_mm + PADDING_MM / 2);
        simple = grow(geos, simple, slack_mm == 0 ? 0 : slack_mm + PADDING_MM);
        read_outline(geos, simple, outline);
        replace(geos, simple, NULL);
        struct error ignored;
        if (outline->count >= 3 && outline->count <= WANTED_POINTS &&
            polygon_normalise(outline->items, &outline->count, &ignored)) {
            return;
        }
    }
}

static bool check_extent(const struct soup *soup, struct error *error)
{
    struct bounds limits = bounds_around((struct point2){0, 0}, SHAPE_EXTENT_LIMIT_MM / 2);
    if (soup->min.x < limits.min.x || soup->min.z < limits.min.z || soup->max.x > limits.max.x ||
        soup->max.z > limits.max.z || soup->max.y > limits.max.x) {
        return error_set(error,
                         "a model's mesh must lie within %d m of its own origin; move it there, "
                         "or correct its \"scale\"",
                         limits.max.x / 1000);
    }
    return soup->max.y > 0 ||
           error_set(error, "a model is solid from its origin up, and this mesh has nothing above "
                            "its origin; put the origin at its base, or check \"up\"");
}

struct shape *footprint_shape(const struct soup *soup, bool *is_hull, struct error *error)
{
    if (!check_extent(soup, error)) {
        return NULL;
    }
    GEOSContextHandle_t geos = GEOS_init_r();
    GEOSGeometry *footprint = project_soup(geos, soup);
    *is_hull = footprint && GEOSGetNumGeometries_r(geos, footprint) > 1;
    footprint = *is_hull ? hull_of(geos, footprint) : footprint;
    point2_array outline = {0};
    if (footprint) {
        simplify(geos, footprint, &outline);
        GEOSGeom_destroy_r(geos, footprint);
    }
    GEOS_finish_r(geos);
    struct shape *shape = NULL;
    if (outline.count == 0) {
        error_set(error, "GEOS could not outline it; give the model an \"outline\" instead");
    } else {
        shape = shape_create_outline(outline.items, outline.count, soup->max.y, error);
    }
    ARRAY_FREE(outline);
    return shape;
}
